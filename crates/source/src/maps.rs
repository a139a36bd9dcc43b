//! Source maps: linked, inline and indexed.

use std::sync::OnceLock;

use base64::Engine as _;
use pageglass_model::text::decode;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::value::RawValue;
use sourcemap::{DecodedMap, SourceMap};
use url::Url;

pub struct Map {
    sections: Vec<Section>,
    /// What its sources' names are relative to.
    base: Url,
}

/// Turbopack's maps have one for each module, and nearly all are never asked for.
#[derive(Default, Deserialize)]
struct Section {
    offset: Offset,
    #[serde(rename = "map")]
    json: Option<Box<RawValue>>,
    #[serde(skip)]
    map: OnceLock<Option<SourceMap>>,
}

#[derive(Default, Deserialize)]
struct Offset {
    line: u32,
    column: u32,
}

/// A place in an original file, counted from 1.
pub struct Original<'a> {
    pub path: String,
    pub content: Option<&'a str>,
    pub line: u32,
    pub column: u32,
    pub is_library: bool,
}

pub fn reference_in(text: &str) -> Option<&str> {
    let (before, after) = text.rsplit_once("sourceMappingURL=")?;
    let is_comment = ["//# ", "//@ ", "/*# ", "/*@ "].iter().any(|opening| before.ends_with(opening));
    after.split_whitespace().next().map(|reference| reference.trim_end_matches("*/")).filter(|_| is_comment)
}

pub fn inline_json(reference: &str) -> Option<String> {
    let (kind, data) = reference.strip_prefix("data:")?.split_once(',')?;
    let bytes: Vec<u8> = percent_decode_str(data).collect();
    let bytes = if kind.ends_with(";base64") {
        base64::engine::general_purpose::STANDARD.decode(bytes).ok()?
    } else {
        bytes
    };
    Some(decode(&bytes).into_owned())
}

impl Section {
    fn map(&self) -> Option<&SourceMap> {
        self.map.get_or_init(|| decoded(self.json.as_ref()?.get())).as_ref()
    }
}

fn decoded(json: &str) -> Option<SourceMap> {
    /// The name that `ignoreList` had before the standard, which the library does not read.
    #[derive(Deserialize)]
    struct Older {
        #[serde(rename = "x_google_ignoreList")]
        ignored: Vec<u32>,
    }
    match sourcemap::decode_slice(json.as_bytes()).ok()? {
        DecodedMap::Regular(mut map) => {
            if map.ignore_list().next().is_none()
                && json.contains("\"x_google_ignoreList\"")
                && let Ok(Older { ignored }) = serde_json::from_str(json)
            {
                ignored.into_iter().for_each(|source| map.add_to_ignore_list(source));
            }
            Some(map)
        }
        DecodedMap::Index(index) => index.flatten().ok(),
        DecodedMap::Hermes(_) => None,
    }
}

impl Map {
    pub fn parse(json: &str, base: Url) -> Option<Self> {
        #[derive(Deserialize)]
        struct Index {
            sections: Vec<Section>,
        }
        let sections = match json.contains("\"sections\"").then(|| serde_json::from_str(json)) {
            Some(Ok(Index { sections })) => sections,
            _ => vec![Section { map: Some(decoded(json)?).into(), ..Section::default() }],
        };
        Some(Self { sections, base })
    }

    /// The origin of the nearest mapped place at or before this one, no further back than `first_line`.
    pub fn lookup(&self, line: u32, column: u32, first_line: u32) -> Option<Original<'_>> {
        let (line, column) = (line.checked_sub(1)?, column.saturating_sub(1));
        let section =
            self.sections.iter().rfind(|one| (one.offset.line, one.offset.column) <= (line, column))?;
        let (map, start) = (section.map()?, &section.offset);
        let token =
            map.lookup_token(line - start.line, column - if line == start.line { start.column } else { 0 })?;
        let mapped_line = token.get_dst_line().saturating_add(start.line).saturating_add(1);
        let path = self.path_of(token.get_source().filter(|_| mapped_line >= first_line)?);
        Some(Original {
            is_library: is_library(&path) || map.ignore_list().any(|&id| id == token.get_src_id()),
            path,
            content: map.get_source_contents(token.get_src_id()),
            line: token.get_src_line().saturating_add(1),
            column: token.get_src_col().saturating_add(1),
        })
    }

    pub fn source_paths(&self) -> impl Iterator<Item = String> {
        self.sections
            .iter()
            .filter_map(Section::map)
            .flat_map(SourceMap::sources)
            .map(|source| self.path_of(source))
    }

    /// Bundlers write `webpack://app/./src/a.js`, `../../src/a.js`, or a path on the machine that built it.
    fn path_of(&self, source: &str) -> String {
        let path = self
            .base
            .join(source)
            .map_or(source.to_owned(), |url| percent_decode_str(url.path()).decode_utf8_lossy().into_owned());
        path.trim_start_matches("/@fs").trim_start_matches("/[project]").to_owned()
    }
}

pub fn is_library(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    // Turbopack names a chunk after the folder that its modules share.
    let is_chunk_of_libraries = path.contains("/chunks/")
        && ["node_modules_", "_next_dist_", "turbopack"].iter().any(|sign| name.contains(sign));
    let is_nexts_own = path.contains("/_next/static/chunks/")
        && ["framework-", "webpack-", "webpack.", "main-", "main."]
            .iter()
            .any(|start| name.starts_with(start));
    // A shop's `vendor-list.tsx` is its own.
    let is_authored =
        [".jsx", ".tsx", ".vue", ".svelte", ".astro"].iter().any(|ending| name.ends_with(ending));
    let is_named_so = ["/vendor/", "webpack/"].iter().any(|sign| path.contains(sign))
        || ["jquery", "vendor", "polyfill"].iter().any(|start| name.starts_with(start));
    ["node_modules/", "/@vite/", "/@react-refresh", "/[turbopack]/"].iter().any(|sign| path.contains(sign))
        || is_chunk_of_libraries
        || is_nexts_own
        || (is_named_so && !is_authored)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(json: &str, line: u32, column: u32) -> Option<(String, u32)> {
        let map = Map::parse(json, "http://shop.test/assets/app.js.map".parse().unwrap())?;
        map.lookup(line, column, line).map(|original| (original.path, original.line))
    }

    #[test]
    fn an_indexed_map_is_read_by_its_sections() {
        let section = |line, source| {
            format!(
                r#"{{"offset":{{"line":{line},"column":0}},"map":{{"version":3,"sources":["{source}"],"names":[],"mappings":"AAEA"}}}}"#
            )
        };
        let json = format!(
            r#"{{"version":3,"sections":[{},{}]}}"#,
            section(0, "../src/a.js"),
            section(5, "webpack://app/./src/b.js")
        );
        assert_eq!(place(&json, 1, 9), Some(("/src/a.js".into(), 3)));
        assert_eq!(place(&json, 6, 1), Some(("/src/b.js".into(), 3)));
        assert_eq!(place(&json, 4, 1), None, "an unmapped line must not borrow an earlier one's source");
    }

    #[test]
    fn a_bundlers_own_chunks_are_libraries_and_the_apps_are_not() {
        let chunk = |name: &str| is_library(&format!("/_next/static/chunks/{name}"));
        assert!(chunk("node_modules_1e8m._.js") && chunk("1daa_next_dist_compiled_react-dom_0m.js"));
        assert!(chunk("framework-2c79.js") && is_library("/node_modules/.vite/deps/react.js"));
        assert!(
            !chunk("components_1mbr._.js") && !chunk("app/page.js") && !is_library("/src/vendor-list.tsx")
        );
    }

    #[test]
    fn a_source_on_the_ignore_list_is_a_library_under_either_name() {
        for name in ["ignoreList", "x_google_ignoreList"] {
            let json = format!(
                r#"{{"version":3,"sources":["app.js","kit.js"],"names":[],"mappings":"AAAA;ACAA","{name}":[1]}}"#
            );
            let map = Map::parse(&json, "http://shop.test/app.js.map".parse().unwrap()).unwrap();
            assert_eq!(
                [1, 2].map(|line| map.lookup(line, 1, line).unwrap().is_library),
                [false, true],
                "{name}"
            );
        }
    }

    #[test]
    fn only_a_comment_names_a_map() {
        assert_eq!(reference_in("a{}/*# sourceMappingURL=a.css.map*/"), Some("a.css.map"));
        assert_eq!(reference_in("let marker = 'sourceMappingURL=' + url"), None);
        assert_eq!(inline_json("data:application/json;charset=utf-8;base64,e30="), Some("{}".into()));
    }
}
