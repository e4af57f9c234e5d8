import { provideTokenScripts } from "../../analysis/filters/scripted.js";
import { tokenPredicate } from "../../script/token-predicate.js";

/** Analysis lies below the script language, so it is handed its scripts. */
export function enableTokenScripts(): void {
  provideTokenScripts(tokenPredicate);
}
