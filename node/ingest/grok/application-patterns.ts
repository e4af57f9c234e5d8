/** The lines that common programs log. `%{NAME:legacy|ecs}` gives a field's name in each mode. */
export const APPLICATION_PATTERNS = String.raw`
PROG [!-Z\\^-~]+
SYSLOGPROG %{PROG:program|process.name}(?:\[%{POSINT:pid|process.pid:int}\])?
SYSLOGHOST %{IPORHOST}
SYSLOGFACILITY <%{NONNEGINT:facility|log.syslog.facility.code:int}.%{NONNEGINT:priority|log.syslog.priority:int}>
SYSLOGBASE %{SYSLOGTIMESTAMP:timestamp} (?:%{SYSLOGFACILITY} )?%{SYSLOGHOST:logsource|host.hostname} %{SYSLOGPROG}:
SYSLOGBASE2 (?:%{SYSLOGTIMESTAMP:timestamp}|%{TIMESTAMP_ISO8601:timestamp8601|timestamp}) (?:%{SYSLOGFACILITY} )?%{SYSLOGHOST:logsource|host.hostname}(?: %{SYSLOGPROG}:)?
SYSLOGLINE %{SYSLOGBASE2} %{GREEDYDATA:message}
SYSLOGPAMSESSION %{SYSLOGBASE} %{WORD:pam_module|system.auth.pam.module}\(%{DATA:pam_caller|system.auth.pam.origin}\): session %{WORD:pam_session_state|system.auth.pam.session_state} for user %{USERNAME:username|user.name}(?: by %{GREEDYDATA:pam_by|})?
CRON_ACTION [A-Z ]+
CRONLOG %{SYSLOGBASE} \(%{USER:user|user.name}\) %{CRON_ACTION:action|system.cron.action} \(%{DATA:message}\)
SYSLOG5424PRINTASCII [!-~]+
SYSLOG5424PRI <%{NONNEGINT:syslog5424_pri|log.syslog.priority:int}>
SYSLOG5424SD (?:\[(?:[^\]\\]|\\.)*\])+
SYSLOG5424BASE %{SYSLOG5424PRI}%{NONNEGINT:syslog5424_ver|system.syslog.version} +(?:-|%{TIMESTAMP_ISO8601:syslog5424_ts|timestamp}) +(?:-|%{IPORHOST:syslog5424_host|host.hostname}) +(?:-|%{SYSLOG5424PRINTASCII:syslog5424_app|process.name}) +(?:-|%{SYSLOG5424PRINTASCII:syslog5424_proc|process.pid}) +(?:-|%{SYSLOG5424PRINTASCII:syslog5424_msgid|event.code}) +(?:-|%{SYSLOG5424SD:syslog5424_sd|system.syslog.structured_data})?
SYSLOG5424LINE %{SYSLOG5424BASE} +%{GREEDYDATA:syslog5424_msg|message}

HTTPDUSER (?:%{EMAILADDRESS}|%{USER})
HTTPDERROR_DATE %{DAY} %{MONTH} %{MONTHDAY} %{TIME} %{YEAR}
HTTPD_ABSENT -
HTTPD_QUOTED (?:[^"\\]|\\.)*
HTTPD_REQUEST (?:%{WORD:verb|http.request.method} %{NOTSPACE:request|url.original}(?: HTTP/%{NUMBER:httpversion|http.version})?|%{DATA:rawrequest|})
HTTPD_COMMONLOG %{IPORHOST:clientip|source.address} (?:%{HTTPD_ABSENT:ident|}|%{HTTPDUSER:ident|apache.access.user.identity}) (?:%{HTTPD_ABSENT:auth|}|%{HTTPDUSER:auth|user.name}) \[%{HTTPDATE:timestamp}\] "%{HTTPD_REQUEST}" (?:-|%{INT:response|http.response.status_code:int}) (?:-|%{INT:bytes|http.response.body.bytes:long})
HTTPD_REFERRER "(?:-|%{HTTPD_QUOTED:|http.request.referrer})"
HTTPD_AGENT "(?:-|%{HTTPD_QUOTED:|user_agent.original})"
HTTPD_COMBINEDLOG %{HTTPD_COMMONLOG} %{HTTPD_REFERRER:referrer|} %{HTTPD_AGENT:agent|}
COMMONAPACHELOG %{HTTPD_COMMONLOG}
COMBINEDAPACHELOG %{HTTPD_COMBINEDLOG}
HTTPD20_ERRORLOG \[%{HTTPDERROR_DATE:timestamp}\] \[%{LOGLEVEL:loglevel|log.level}\] (?:\[client %{IPORHOST:clientip|source.address}\] )?%{GREEDYDATA:message}
HTTPD24_ERRORLOG \[%{HTTPDERROR_DATE:timestamp}\] \[%{WORD:module|apache.error.module}?:%{LOGLEVEL:loglevel|log.level}\] \[pid %{POSINT:pid|process.pid:long}(?::tid %{INT:tid|process.thread.id:long})?\](?: \(%{POSINT:proxy_errorcode|apache.error.proxy.error.code}\)%{DATA:proxy_message|apache.error.proxy.error.message}:)?(?: \[client %{IPORHOST:clientip|source.address}(?::%{POSINT:clientport|source.port:int})?\])?(?: %{WORD:errorcode|error.code}:)? %{GREEDYDATA:message}
HTTPD_ERRORLOG (?:%{HTTPD20_ERRORLOG}|%{HTTPD24_ERRORLOG})

JAVACLASS (?:[A-Za-z$_][\w$]*\.)*[A-Za-z$_][\w$]*
JAVAFILE [\w$. -]+
JAVAMETHOD (?:<(?:cl)?init>|[A-Za-z$_][\w$]*)
JAVATHREAD [A-Z]{2}-Processor\d+
JAVALOGMESSAGE .*
JAVASTACKTRACEPART %{SPACE}at %{JAVACLASS:class|java.log.origin.class.name}\.%{JAVAMETHOD:method|log.origin.function}\(%{JAVAFILE:file|log.origin.file.name}(?::%{INT:line|log.origin.file.line:int})?\)
CATALINA_DATESTAMP %{MONTH} %{MONTHDAY}, %{YEAR} %{HOUR}:%{MINUTE}:%{SECOND} [AP]M
CATALINALOG %{CATALINA_DATESTAMP:timestamp} %{JAVACLASS:class|java.log.origin.class.name} %{JAVALOGMESSAGE:logmessage|message}
TOMCAT_DATESTAMP %{YEAR}-%{MONTHNUM}-%{MONTHDAY} %{HOUR}:%{MINUTE}:%{SECOND} %{ISO8601_TIMEZONE}
TOMCATLOG %{TOMCAT_DATESTAMP:timestamp} \| %{LOGLEVEL:level|log.level} \| %{JAVACLASS:class|java.log.origin.class.name} - %{JAVALOGMESSAGE:logmessage|message}

RUBY_LOGLEVEL (?:DEBUG|INFO|WARN|ERROR|FATAL)
RUBY_LOGGER [DIWEF], \[%{TIMESTAMP_ISO8601:timestamp} #%{POSINT:pid|process.pid:int}\] *%{RUBY_LOGLEVEL:loglevel|log.level} -- +%{DATA:progname|process.name}: %{GREEDYDATA:message}

REDISTIMESTAMP %{MONTHDAY} %{MONTH} %{TIME}
REDISLOG \[%{POSINT:pid|process.pid:int}\] %{REDISTIMESTAMP:timestamp} \*
REDISMONLOG %{NUMBER:timestamp} \[%{INT:database|redis.database.id} %{IP:client|client.ip}:%{POSINT:port|client.port:int}\] "%{WORD:command|redis.command.name}"\s?%{GREEDYDATA:params|redis.command.args}

POSTGRESQL %{DATESTAMP:timestamp} %{TZ:|event.timezone} %{DATA:user_id|user.name} %{GREEDYDATA:connection_id|postgresql.log.connection_id} %{POSINT:pid|process.pid:int}

MONGO_WORDDASH \b[\w-]+\b
MONGO_LOG %{SYSLOGTIMESTAMP:timestamp} \[%{WORD:component|mongodb.component}\] %{GREEDYDATA:message}
MONGO3_SEVERITY \w
MONGO3_COMPONENT %{WORD}
MONGO3_LOG %{TIMESTAMP_ISO8601:timestamp} %{MONGO3_SEVERITY:severity|log.level} (?:-|%{MONGO3_COMPONENT:component|mongodb.component})%{SPACE}(?:\[%{DATA:context|mongodb.context}\])? %{GREEDYDATA:message}

HAPROXYTIME %{HOUR:haproxy_hour|}:%{MINUTE:haproxy_minute|}:%{SECOND:haproxy_second|}
HAPROXYDATE %{MONTHDAY:haproxy_monthday|}/%{MONTH:haproxy_month|}/%{YEAR:haproxy_year|}:%{HAPROXYTIME:haproxy_time|}\.%{INT:haproxy_milliseconds|}
`;
