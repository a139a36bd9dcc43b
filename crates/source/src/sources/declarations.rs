//! The file and line of a CSS declaration.

use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_model::finding::{Cause, Via};
use pageglass_page::experiment::{Origin, OriginKind, Suspect};
use url::Url;

use crate::css::{Block, Declaration};
use crate::file::{File, line_and_column};
use crate::located::Located;
use crate::maps::{Map, Original};
use crate::tree::file_path;
use crate::utilities::applied;
use crate::{Sources, css, maps, search};

/// The declaration in the text that the browser parsed.
struct Served {
    /// The sheet's URL, or its document's.
    url: String,
    /// The sheet, or the content of the style element or attribute.
    text: Arc<str>,
    block: Block,
    declaration: Declaration,
    map: Option<Arc<Map>>,
    /// For an element or attribute: the document's text, and where in it `text` is.
    document: Option<(Arc<str>, usize)>,
}

impl Sources<'_> {
    pub async fn locate(&mut self, suspect: &Suspect, origin: &Origin) -> Result<Located> {
        let (mut located, served) = match Box::pin(self.locate_class(suspect, origin)).await? {
            Some(located) => (located, None),
            None => {
                let served = self.as_served(suspect, origin).await?;
                (Box::pin(self.place(served.as_ref(), suspect, origin)).await?, served)
            }
        };
        let cause = &mut located.cause;
        if cause.property.is_none() {
            let written =
                served.as_ref().map(|served| (&served.declaration.property, &served.declaration.value));
            let (property, value) = written.unwrap_or((&suspect.property, &suspect.value));
            (cause.property, cause.value) = (Some(property.clone()), Some(value.clone()));
        }
        cause.selector = (origin.kind != OriginKind::Attribute).then(|| suspect.selector.clone());
        Ok(located)
    }

    async fn place(
        &mut self,
        served: Option<&Served>,
        suspect: &Suspect,
        origin: &Origin,
    ) -> Result<Located> {
        let mut is_generated = false;
        if origin.kind == OriginKind::Embedded
            && let Some(generated) = self.page.markup().generated(&origin.element_id().frame, suspect).await?
        {
            if let Some(located) = Box::pin(self.locate_generated(suspect, origin, &generated)).await? {
                return Ok(located);
            }
            is_generated = generated.wearer.is_some();
        }
        if is_generated {
            let nowhere = Cause::at(self.served_name(&origin.document), None, None, Via::Served);
            let source = self.source_of(&origin.element_id()).await?;
            let cause = source.map_or(nowhere, |source| Cause::at(source.file, None, None, source.via));
            return Ok(Located { is_of_element: true, ..Located::nowhere(cause) });
        }
        let as_it_is = tokio::task::block_in_place(|| served.and_then(|served| self.as_it_is(served)));
        let mut own = Vec::new();
        if !as_it_is.as_ref().is_some_and(Located::is_editable) {
            if origin.kind != OriginKind::Attribute {
                own = Box::pin(self.files_scoping(suspect, origin)).await?;
            } else if let Some(located) = Box::pin(self.locate_inline(suspect, origin)).await? {
                return Ok(located);
            }
        }
        Ok(tokio::task::block_in_place(|| self.best_place(served, as_it_is, &own, suspect, origin)))
    }

    async fn as_served(&mut self, suspect: &Suspect, origin: &Origin) -> Result<Option<Served>> {
        let url = origin.url.as_ref().unwrap_or(&origin.document).clone();
        let whole = self.served(&url).await?.unwrap_or_default();
        let mut text: Arc<str> =
            if origin.kind == OriginKind::Linked { whole.clone() } else { origin.text.as_str().into() };
        let mut document = None;
        if origin.kind != OriginKind::Linked && !text.is_empty() {
            // The HTML parser turns CRLF into LF.
            text = if whole.contains("\r\n") && origin.dev_file.is_none() && !whole.contains(&*text) {
                text.replace('\n', "\r\n").into()
            } else {
                text
            };
            let is_attribute = |at: &usize| {
                whole[..*at].trim_end_matches(['"', '\'']).ends_with("style=")
                    && whole[at + text.len()..].starts_with(['"', '\'', ' ', '>'])
            };
            let mut places = whole.match_indices(&*text).map(|(at, _)| at);
            let at = if origin.kind == OriginKind::Attribute {
                places.filter(is_attribute).nth(origin.ordinal)
            } else {
                places.next()
            };
            document = at.map(|at| (whole.clone(), at));
        }
        let Some((block, declaration)) = find_declaration(&text, &suspect.property, origin) else {
            return Ok(None);
        };
        let map = match (origin.kind, maps::reference_in(&text)) {
            (OriginKind::Linked, _) => self.map_of(&url).await?,
            (_, Some(reference)) => self.load_map(reference, &url).await?,
            _ => None,
        };
        Ok(Some(Served { url, text, block, declaration, map, document }))
    }

    /// `own` are the files of the element's component, if the rule is scoped to that.
    fn best_place(
        &self,
        served: Option<&Served>,
        as_it_is: Option<Located>,
        own: &[String],
        suspect: &Suspect,
        origin: &Origin,
    ) -> Located {
        let files = || self.tree.searchable();
        let found_at =
            |(file, offset): (&File, usize)| Located::at(file.path.clone(), &file.text, offset, Via::Search);
        let scripted = || {
            let (property, value) = served.map_or((&suspect.property, &suspect.value), |at| {
                (&at.declaration.property, &at.declaration.value)
            });
            search::scripted(files(), property, value).map(found_at)
        };
        let unplaced = || {
            let name = self.served_name(origin.url.as_ref().unwrap_or(&origin.document));
            Located::nowhere(Cause::at(name, None, None, Via::Served))
        };
        let Some(served) = served else {
            return (origin.kind != OriginKind::Linked).then(scripted).flatten().unwrap_or_else(unplaced);
        };
        let searched = |files: &[File], via| {
            let found =
                search::declaration(files, own, &served.block, &suspect.selector, &served.declaration)?;
            Some(Located::in_file(found.file, &found.block, Some(&found.declaration), via))
        };
        // `site.css` beside a served `site.min.css` may itself be compiled.
        let without_twin = || {
            let name = served.url.rsplit('/').next().and_then(|name| name.split_once(".min.css"));
            let twin = name.map(|(stem, _)| format!("/{stem}.css"));
            let is_source =
                |file: &&File| twin.as_ref().is_some_and(|twin| !format!("/{}", file.path).ends_with(twin));
            files().iter().filter(is_source).cloned().collect::<Vec<_>>()
        };
        let from_dev_server = || {
            let file = self.tree.find(origin.dev_file.as_ref()?.split('?').next()?, None)?;
            searched(&[file], Via::DevServer)
        };
        let applied = || {
            let vocabulary = self.vocabulary.get().cloned().unwrap_or_default();
            applied::located(files(), &suspect.selector, &served.block, &served.declaration, &vocabulary)
        };
        let is_foreign = Url::parse(&served.url)
            .is_ok_and(|url| !self.is_own(&url) && url.host() != self.page_url.as_ref().and_then(Url::host));
        let is_editable = as_it_is.as_ref().is_some_and(|located| located.spot.is_some());
        (self.through_map(served, suspect).or_else(from_dev_server))
            .or_else(|| {
                (!is_editable && origin.kind == OriginKind::Attribute).then(|| self.in_page_source(served))?
            })
            .or_else(|| {
                (!is_editable && !is_foreign && origin.kind != OriginKind::Attribute).then(|| {
                    searched(&without_twin(), Via::Search).or_else(|| searched(files(), Via::Search))
                })?
            })
            .or_else(|| {
                (!is_editable && !is_foreign && origin.kind != OriginKind::Attribute).then(applied)?
            })
            .or_else(|| (!is_editable && origin.kind != OriginKind::Linked).then(scripted)?)
            .or(as_it_is)
            .or_else(|| {
                origin.dev_file.as_ref().map(|file| {
                    let path = self.tree.find(file, None).map_or(file.clone(), |file| file.path);
                    Located::nowhere(Cause::at(path, None, None, Via::DevServer))
                })
            })
            .unwrap_or_else(unplaced)
    }

    /// The served position, in the project's copy of the file if it has one.
    fn as_it_is(&self, served: &Served) -> Option<Located> {
        let is_linked = served.document.is_none()
            && self.texts.get(&served.url).is_some_and(|text| text.as_ref() == Some(&served.text));
        let (whole, start) = served.document.clone().or(is_linked.then(|| (served.text.clone(), 0)))?;
        let plain = Located {
            rule_at: Some(line_and_column(&whole, start + served.block.span.start)),
            ..Located::at(
                self.served_name(&served.url),
                &whole,
                start + served.declaration.start,
                Via::Served,
            )
        };
        let Some(file) =
            Url::parse(&served.url).ok().and_then(|url| self.tree.find_served(url.path(), &whole))
        else {
            return Some(plain);
        };
        // The copy may have a byte-order mark that the served text lacks.
        let start = start + file.text.find(&*whole)?;
        let blocks = css::scan(&file.text, start..start + served.text.len(), false);
        let same = blocks.iter().rfind(|block| block.span.start == start + served.block.span.start);
        Some(same.map_or(plain, |block| {
            Located::in_file(&file, block, block.setting(&served.declaration.property), Via::Served)
        }))
    }

    /// A style attribute in the page's own source, which a dev server or a build has added to.
    fn in_page_source(&self, served: &Served) -> Option<Located> {
        let (whole, start) = served.document.as_ref()?;
        let file = self.tree.find(&file_path(Url::parse(&served.url).ok()?.path()), None)?;
        let attribute = format!("style=\"{}\"", served.text);
        let starts =
            |text: &str| Vec::from_iter(text.match_indices(&attribute).map(|(at, _)| at + "style=\"".len()));
        let (as_served, as_written) = (starts(whole), starts(&file.text));
        let nth =
            as_served.iter().position(|at| at == start).filter(|_| as_served.len() == as_written.len())?;
        let block =
            css::scan(&file.text, as_written[nth]..as_written[nth] + served.text.len(), false).pop()?;
        Some(Located::in_file(&file, &block, block.setting(&served.declaration.property), Via::Search))
    }

    /// Only if the file on disk has the declaration where the map says.
    fn through_map(&self, served: &Served, suspect: &Suspect) -> Option<Located> {
        let (line, column) = line_and_column(&served.text, served.declaration.start);
        let first_line = line_and_column(&served.text, served.block.span.start).0;
        let Original { path, content, line, column, .. } =
            served.map.as_ref()?.lookup(line, column, first_line)?;
        let file = self.tree.find(&path, content)?;
        let line_of = |offset| line_and_column(&file.text, offset).0;
        let is_sass = file.path.ends_with(".sass") || file.path.ends_with(".styl");
        let written = file.text.lines().nth(line.checked_sub(1)? as usize)?;
        // These have no braces to scan by.
        if is_sass && written.trim_start().starts_with(&served.declaration.property) {
            return Some(Located::nowhere(Cause::at(
                file.path.clone(),
                Some(line),
                Some(column),
                Via::SourceMap,
            )));
        }
        let blocks = css::scan_file(&file.path, &file.text);
        // A mixin's line serves every rule that includes it, so editing it is not the change that was tried.
        let is_shared =
            |block: &Block| block.conditions.iter().any(|condition| condition.starts_with("@mixin"));
        let settings = || {
            let all =
                blocks.iter().filter_map(|block| Some((block, block.setting(&served.declaration.property)?)));
            all.filter(|(block, one)| {
                search::may_be_source(block, one, &suspect.selector, &served.declaration)
            })
        };
        let exact = settings().filter(|(_, declaration)| line_of(declaration.start) == line);
        let nearest = exact
            .min_by_key(|(_, declaration)| line_and_column(&file.text, declaration.start).1.abs_diff(column));
        // Some maps place only the rule, so the declaration is looked for from there.
        let (block, declaration) =
            nearest.or_else(|| settings().find(|(block, _)| line_of(block.span.start) == line))?;
        let located = Located::in_file(&file, block, Some(declaration), Via::SourceMap);
        Some(Located { spot: located.spot.filter(|_| !is_shared(block)), ..located })
    }
}

fn find_declaration(text: &str, property: &str, origin: &Origin) -> Option<(Block, Declaration)> {
    let wanted = css::skeleton(&origin.written);
    let mut twins = css::scan(text, 0..text.len(), false);
    twins.retain(|block| {
        (property.is_empty() || block.setting(property).is_some()) && css::skeleton(&block.selector) == wanted
    });
    let block = twins.get(origin.ordinal).or(twins.last())?;
    // A rule that the browser sees as empty stands where it starts.
    let none = Declaration { start: block.span.start, ..Declaration::default() };
    Some((block.clone(), block.setting(property).cloned().unwrap_or(none)))
}
