//! Which of a page's requests may write. `preload/seal.js` in the browser crate holds back the same ones.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use url::Url;

use super::address::address_acts;
use crate::development::is_tool_address;
use crate::text::pattern;

/// Without a `body`, which some engines do not tell, a POST to GraphQL is taken for a query.
pub fn may_write(method: &str, url: &str, body: Option<&str>) -> bool {
    static FILE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)\.([cm]?[jt]sx?|vue|svelte|s?css|map|wasm|svg|png|jpe?g|webp|avif|ico|woff2?|[ot]tf|mp[34]|webm)$",
        )
    });
    static SEARCH: LazyLock<Regex> = LazyLock::new(|| pattern(r"/(_?m?search|queries)/?$"));
    let Ok(url) = Url::parse(url) else { return method != "GET" };
    match method {
        "GET" | "HEAD" => !FILE.is_match(url.path()) && address_acts(&url),
        "OPTIONS" => false,
        "POST" if SEARCH.is_match(url.path()) => false,
        "POST" => !body.map_or(url.path().contains("graphql"), is_graphql_query),
        _ => true,
    }
}

fn is_graphql_query(body: &str) -> bool {
    static QUERY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(#.*\s*)*(\{|(query|fragment)\b[^{]*\{)"));
    static MUTATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bmutation\b"));
    let is_query = |one: &Value| {
        one["query"].as_str().is_some_and(|text| QUERY.is_match(text) && !MUTATION.is_match(text))
    };
    match serde_json::from_str(body) {
        Ok(Value::Array(batch)) => !batch.is_empty() && batch.iter().all(is_query),
        Ok(one) => is_query(&one),
        Err(_) => false,
    }
}

/// Measurement and upkeep, which go along with what a user does and are no deed of theirs.
pub fn is_background(url: &str) -> bool {
    static BACKGROUND: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)/(collect|analytics|telemetry|track|beacon|rum|vitals|envelope|csp-report|heartbeat|keep-?alive|ping|(auth|token|session)/refresh)/?$|/_vercel/",
        )
    });
    is_tool_address(url) || Url::parse(url).is_ok_and(|url| BACKGROUND.is_match(url.path()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_reads_whatever_its_method_and_a_deed_writes_whatever_its_method() {
        let writes = |method, path, body| may_write(method, &format!("http://shop.test{path}"), body);
        assert!(!writes("POST", "/api", Some(r#"{"query":"query Cart { cart { id } }"}"#)));
        assert!(!writes("POST", "/api", Some(r#"[{"query":"{ a }"},{"query":"{ b }"}]"#)));
        assert!(!writes("POST", "/1/indexes/*/queries", Some("{}")));
        assert!(!writes("GET", "/icons/delete.svg", None) && !writes("GET", "/api/orders/7", None));
        assert!(writes("POST", "/graphql", Some(r#"[{"query":"{ a }"},{"query":"mutation { buy }"}]"#)));
        assert!(writes("POST", "/saved", Some(r#"{"query":"lamps"}"#)));
        assert!(writes("PUT", "/draft", None) && writes("GET", "/buy?item=1", None));
    }
}
