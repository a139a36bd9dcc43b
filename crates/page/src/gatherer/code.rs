//! What the text of the site's own scripts says: statements, source maps, and where a long task starts.

use std::ops::Range;

use pageglass_engine::Result;
use pageglass_model::Artifact;
use pageglass_model::artifact::{Habit, LongTask, ResourceKind, StackFrame};
use pageglass_model::development::is_tool_address;
use pageglass_model::text::{plain, shorten};
use serde_json::json;
use url::Url;

use super::statements;
use crate::core::Core;

const MAX_SCRIPTS: usize = 300;
const MAX_STATEMENTS_IN_SCRIPT: usize = 10;
const MAX_MAPS_TRIED: usize = 3;
const MAX_PLACED_TASKS: usize = 10;
const MINIFIED_LINE_LENGTH: usize = 1000;

/// The top document, and the scripts from its origin that are no package's and no dev server's.
fn own_scripts(core: &Core) -> Vec<(String, bool)> {
    let origin = Url::parse(&core.url()).map(|url| url.origin()).ok();
    let mut found: Vec<(String, bool)> = core.journal.read(|state| {
        let loaded = state.requests.iter().filter(|request| matches!(request.status, Some(200 | 304)));
        let code =
            loaded.filter(|request| request.kind == ResourceKind::Script || request.delivery.is_top_document);
        code.map(|request| (request.url.clone(), request.delivery.is_top_document)).collect()
    });
    found.retain(|(url, _)| {
        Url::parse(url).map(|url| url.origin()).ok() == origin
            && !is_tool_address(url)
            && !["node_modules", "/@vite/", "/@react-refresh"].iter().any(|part| url.contains(part))
    });
    found.sort();
    found.dedup();
    found
}

async fn text_of(core: &Core, url: &str) -> Result<String> {
    Ok(core.tab.loaded_text(&core.tab.top_frame(), url).await?.unwrap_or_default())
}

fn inline_scripts(html: &str) -> Vec<Range<usize>> {
    let (lower, mut at, mut found) = (html.to_ascii_lowercase(), 0, Vec::new());
    let next = |from: usize, text: &str| lower[from..].find(text).map(|offset| from + offset);
    while let Some(tag) = next(at, "<script") {
        if let Some(comment) =
            lower[at..tag].rfind("<!--").filter(|open| !lower[at + open..tag].contains("-->"))
        {
            at = next(at + comment, "-->").unwrap_or(html.len());
            continue;
        }
        let Some((start, end)) = next(tag, ">").and_then(|close| Some((close + 1, next(close, "</script")?)))
        else {
            break;
        };
        let kind =
            lower[tag..start].split_once(" type=").map(|(_, rest)| rest.trim_start_matches(['"', '\'']));
        let is_code = kind.is_none_or(|kind| {
            ["module", "text/javascript", "application/javascript"].iter().any(|own| kind.starts_with(own))
        });
        found.extend((is_code && start < end).then_some(start..end));
        at = end;
    }
    found
}

fn place_at(url: &str, text: &str, offset: usize) -> StackFrame {
    let before = &text[..offset];
    let column = before.rsplit('\n').next().unwrap_or_default().encode_utf16().count();
    let line = before.matches('\n').count();
    StackFrame {
        function: String::new(),
        url: url.to_owned(),
        line: line as u32 + 1,
        column: column as u32 + 1,
    }
}

pub async fn statements(core: &Core) -> Result<Artifact<Vec<Habit>>> {
    let (scripts, mut found) = (own_scripts(core), Vec::new());
    for (url, is_document) in scripts.iter().take(MAX_SCRIPTS) {
        let text = text_of(core, url).await?;
        // In development, webpack wraps each module in an eval.
        if !(text.contains("debugger") || text.contains("eval")) || text.contains("sourceURL=webpack") {
            continue;
        }
        let parts = if *is_document { inline_scripts(&text) } else { Vec::from_iter(Some(0..text.len())) };
        let all = parts.into_iter().flat_map(|part| {
            statements::find(&text[part.clone()]).into_iter().map(move |(kind, at)| (kind, part.start + at))
        });
        found.extend(all.take(MAX_STATEMENTS_IN_SCRIPT).map(|(kind, at)| {
            let line =
                text[text[..at].rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
            let detail = shorten(&plain(&text[at..text.floor_char_boundary(at + 80)]), 40);
            let is_minified = line.len() > MINIFIED_LINE_LENGTH && !is_document;
            Habit { kind, url: url.clone(), detail, stack: vec![place_at(url, &text, at)], is_minified }
        }));
    }
    let missing =
        (scripts.len() > MAX_SCRIPTS).then(|| format!("only the first {MAX_SCRIPTS} scripts were read"));
    Ok(Artifact::partial(found, missing))
}

/// Each script with the address of its map, where that can be fetched.
pub async fn source_maps(core: &Core) -> Result<Artifact<Vec<(String, String)>>> {
    let (mut found, mut tried) = (Vec::new(), 0);
    for (url, _) in own_scripts(core).into_iter().filter(|(_, is_document)| !is_document).take(MAX_SCRIPTS) {
        let text = text_of(core, &url).await?;
        let in_header = core.journal.read(|state| {
            let request = state.requests.iter().rfind(|request| request.url == url)?;
            request.delivery.header("sourcemap").map(str::to_owned)
        });
        let in_comment =
            text.trim_end().lines().next_back().and_then(|line| line.split_once("//# sourceMappingURL="));
        let Some(named) = in_header.as_deref().or(in_comment.map(|(_, named)| named)) else { continue };
        if named.starts_with("data:") {
            found.push((url.clone(), url));
        } else if let Ok(map) = Url::parse(&url).and_then(|script| script.join(named)) {
            let fetched = core.tab.fetch(&core.tab.top_frame(), map.as_str()).await?;
            let text = fetched.and_then(|fetched| fetched.text);
            found.extend(text.filter(|text| text.contains("\"mappings\"")).map(|_| (url, map.into())));
        }
        tried += 1;
        if tried == MAX_MAPS_TRIED {
            break;
        }
    }
    Ok(Artifact::Present(found))
}

/// The longest first. None where the engine does not time scripts.
pub async fn long_tasks(core: &Core) -> Result<Option<Vec<LongTask>>> {
    let Some(mut tasks) = core.call_top::<Option<Vec<LongTask>>>("longTasks", json!([])).await? else {
        return Ok(None);
    };
    tasks.sort_by(|one, two| two.duration_ms.total_cmp(&one.duration_ms));
    for task in tasks.iter_mut().take(MAX_PLACED_TASKS) {
        let text = text_of(core, &task.url).await?;
        task.place = start_of(task, &text)
            .map(|at| StackFrame { function: task.function.clone(), ..place_at(&task.url, &text, at) });
    }
    Ok(Some(tasks))
}

/// An inline script's offset counts from its own start, so it tells the place only where one script fits.
fn start_of(task: &LongTask, text: &str) -> Option<usize> {
    let parts = if text.trim_start().starts_with('<') {
        inline_scripts(text)
    } else {
        Vec::from_iter(Some(0..text.len()))
    };
    let in_part = |part: &Range<usize>| {
        let mut units = 0;
        let (at, _) = text[part.clone()].char_indices().find(|(_, letter)| {
            units += letter.len_utf16();
            Some(units) > task.offset
        })?;
        (parts.len() == 1 || text[part.clone()].contains(&task.function)).then_some(part.start + at)
    };
    let places: Vec<usize> = parts.iter().filter_map(in_part).collect();
    task.offset.and(places.first().copied().filter(|_| places.len() == 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_scripts_that_run_are_code() {
        let html = r#"<!-- <script>old</script> --><SCRIPT>one</SCRIPT><script type="application/json">data</script>
            <script src="a.js"></script><script type='module'>two</script><script>open"#;
        let found: Vec<&str> = inline_scripts(html).into_iter().map(|part| &html[part]).collect();
        assert_eq!(found, ["one", "two"]);
    }
}
