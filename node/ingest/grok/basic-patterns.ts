const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|[01]?\d\d?)`;
const HEX = "[0-9A-Fa-f]";
const GROUP = `${HEX}{1,4}`;
const DOTTED = String.raw`(?:\d{1,3}\.){3}\d{1,3}`;
const BACKTICK = "`";
/** What may follow `::`. It does not count the groups on both sides together, which would take ten times the states. */
const AFTER_GAP = `(?:(?:${GROUP}:){0,6}(?:${DOTTED}|${GROUP}))?`;
const quotedBy = (mark: string): string => String.raw`${mark}(?:[^\\${mark}]|\\.)*${mark}`;

/** Words, numbers, addresses, paths and times. One to a line: the name, a space and the pattern. */
export const BASIC_PATTERNS = String.raw`
WORD \b\w+\b
NOTSPACE \S+
SPACE \s*
DATA .*?
GREEDYDATA .*
QUOTEDSTRING (?:${['"', "'", BACKTICK].map(quotedBy).join("|")})
QS %{QUOTEDSTRING}
USERNAME [\w.-]+
USER %{USERNAME}
EMAILLOCALPART [\w!#$%&'*+/=?^{|}~-]+(?:\.[\w!#$%&'*+/=?^{|}~-]+)*
EMAILADDRESS %{EMAILLOCALPART}@%{HOSTNAME}
UUID ${HEX}{8}(?:-${HEX}{4}){3}-${HEX}{12}
URN urn:[0-9A-Za-z][0-9A-Za-z-]{0,31}:(?:[\w()+,.:=@;$!*'/?#-]|%${HEX}{2})+
LOGLEVEL (?:[Aa]lert|ALERT|[Tt]race|TRACE|[Dd]ebug|DEBUG|[Nn]otice|NOTICE|[Ii]nfo(?:rmation)?|INFO(?:RMATION)?|[Ww]arn(?:ing)?|WARN(?:ING)?|[Ee]rr(?:or)?|ERR(?:OR)?|[Cc]rit(?:ical)?|CRIT(?:ICAL)?|[Ff]atal|FATAL|[Ss]evere|SEVERE|[Ee]merg(?:ency)?|EMERG(?:ENCY)?)

INT [+-]?\d+
POSINT \b[1-9]\d*\b
NONNEGINT \b\d+\b
BASE10NUM (?<![0-9.+-])[+-]?(?:\d+(?:\.\d+)?|\.\d+)
NUMBER %{BASE10NUM}
BASE16NUM (?<!${HEX})[+-]?(?:0x)?${HEX}+
BASE16FLOAT \b(?<![0-9A-Fa-f.])[+-]?(?:0x)?(?:${HEX}+(?:\.${HEX}*)?|\.${HEX}+)\b

CISCOMAC ${HEX}{4}(?:\.${HEX}{4}){2}
WINDOWSMAC ${HEX}{2}(?:-${HEX}{2}){5}
COMMONMAC ${HEX}{2}(?::${HEX}{2}){5}
MAC (?:%{CISCOMAC}|%{WINDOWSMAC}|%{COMMONMAC})
IPV4 (?<![0-9])${OCTET}(?:\.${OCTET}){3}(?![0-9])
IPV6 (?:(?:${GROUP}:){6}(?:${DOTTED}|${GROUP}:${GROUP})|(?:(?:${GROUP}:){1,7}|:):${AFTER_GAP})(?:%[\w.-]+)?
IP (?:%{IPV6}|%{IPV4})
HOSTNAME \b[0-9A-Za-z][0-9A-Za-z-]*(?:\.[0-9A-Za-z][0-9A-Za-z-]*)*(?:\.|\b)
IPORHOST (?:%{IP}|%{HOSTNAME})
HOSTPORT %{IPORHOST}:%{POSINT}

PATH (?:%{UNIXPATH}|%{WINPATH})
UNIXPATH (?:/[\pL\w%!$@:.,+~-]*)+
WINPATH (?:[A-Za-z]+:|\\)(?:\\[^\\?*]*)+
TTY /dev/(?:pts|tty[pq]?)\w*/?\d+
URIPROTO [A-Za-z][A-Za-z0-9+.-]+
URIHOST %{IPORHOST}(?::%{POSINT:port|})?
URIPATH (?:/[\w$.+!*'(){},~:;=@#%&-]*)+
URIQUERY [\w$.+!*'|(){},~@#%&/=:;?\[\]<>-]*
URIPARAM \?%{URIQUERY}
URIPATHPARAM %{URIPATH}(?:%{URIPARAM})?
URI %{URIPROTO}://(?:%{USER}(?::[^@]*)?@)?(?:%{URIHOST})?(?:%{URIPATHPARAM})?

YEAR (?:\d\d){1,2}
MONTH \b(?:[Jj]an(?:uary?)?|[Ff]eb(?:ruary?)?|[Mm][aä]r(?:ch|z)?|[Aa]pr(?:il)?|[Mm]a[yi]|[Jj]un[ei]?|[Jj]ul[yi]?|[Aa]ug(?:ust)?|[Ss]ep(?:tember)?|[Oo][ck]t(?:ober)?|[Nn]ov(?:ember)?|[Dd]e[cz](?:ember)?)\b
MONTHNUM (?:1[0-2]|0?[1-9])
MONTHNUM2 (?:1[0-2]|0[1-9])
MONTHDAY (?:3[01]|[12]\d|0?[1-9])
DAY (?:(?:Mon|Fri|Sun)(?:day)?|Tue(?:sday)?|Wed(?:nesday)?|Thu(?:rsday)?|Sat(?:urday)?)
HOUR (?:2[0-3]|[01]?\d)
MINUTE [0-5]\d
SECOND (?:60|[0-5]?\d)(?:[:.,]\d+)?
TIME (?<![0-9])%{HOUR}:%{MINUTE}:%{SECOND}(?![0-9])
TZ (?:[APMCE][SD]T|UTC)
DATE_US %{MONTHNUM}[/-]%{MONTHDAY}[/-]%{YEAR}
DATE_EU %{MONTHDAY}[./-]%{MONTHNUM}[./-]%{YEAR}
DATE (?:%{DATE_US}|%{DATE_EU})
DATESTAMP %{DATE}[- ]%{TIME}
ISO8601_TIMEZONE (?:Z|[+-]%{HOUR}:?%{MINUTE})
ISO8601_HOUR (?:2[0-3]|[01]\d)
ISO8601_SECOND %{SECOND}
TIMESTAMP_ISO8601 %{YEAR}-%{MONTHNUM}-%{MONTHDAY}[T ]%{HOUR}:?%{MINUTE}(?::?%{SECOND})?%{ISO8601_TIMEZONE}?
DATESTAMP_RFC822 %{DAY} %{MONTH} %{MONTHDAY} %{YEAR} %{TIME} %{TZ}
DATESTAMP_RFC2822 %{DAY}, %{MONTHDAY} %{MONTH} %{YEAR} %{TIME} %{ISO8601_TIMEZONE}
DATESTAMP_OTHER %{DAY} %{MONTH} %{MONTHDAY} %{TIME} %{TZ} %{YEAR}
DATESTAMP_EVENTLOG %{YEAR}%{MONTHNUM2}%{MONTHDAY}%{HOUR}%{MINUTE}%{SECOND}
HTTPDATE %{MONTHDAY}/%{MONTH}/%{YEAR}:%{TIME} %{INT}
SYSLOGTIMESTAMP %{MONTH} +%{MONTHDAY} %{TIME}
CISCOTIMESTAMP %{MONTH} +%{MONTHDAY}(?: %{YEAR})? %{TIME}
`;
