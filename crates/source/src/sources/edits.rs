//! Where an edit is written, which need not be where its suspect is.

use pageglass_engine::Result;
use pageglass_engine::engine::FrameId;
use pageglass_model::finding::Cause;
use pageglass_page::experiment::{Edit, Origin, Suspect};
use pageglass_page::markup::ElementId;
use pageglass_page::wearers::{Recoloured, Selected};

use super::Sources;
use crate::css;
use crate::located::{Located, Writable};
use crate::parsed::TagAt;
use crate::patch::Patch;
use crate::spot::selectors::{is_hashed, without_marks};
use crate::styling::{Token, recolouring};

/// Writes a new rule with another selector than the one that it was tried with.
struct Reselected {
    spot: Box<dyn Writable>,
    selector: String,
}

impl Writable for Reselected {
    fn write(&self, edit: &Edit, patch: &mut Patch) -> bool {
        self.spot.write(&Edit { selector: Some(self.selector.clone()), ..edit.clone() }, patch)
    }
}

fn reselected(located: Located, selector: Option<String>) -> Located {
    let spot =
        located.spot.zip(selector).map(|(spot, selector)| Box::new(Reselected { spot, selector }) as _);
    Located { spot, ..located }
}

impl Sources<'_> {
    /// A colour with a name is changed where it is defined, if that does no harm wherever else the page has it.
    async fn at_token_or_use(
        &mut self,
        mut located: Located,
        edit: &Edit,
        is_themed: bool,
        frame: &FrameId,
    ) -> Result<Located> {
        let Suspect { property, value: old, .. } = &edit.suspect;
        if !located.is_token && located.is_editable() && recolouring(edit).is_some() {
            let written = located.cause.value.as_deref().filter(|value| value.contains(['$', '@']));
            let find = |written| Token::of_variable(self.tree.searchable(), written, old);
            let token = tokio::task::block_in_place(|| written.and_then(find));
            if let Some(token) = token.filter(|token| token.answers_for(property, old)) {
                located = token.located(Some(located));
            }
        }
        if !located.is_token {
            return Ok(located);
        }
        let markup = self.page.markup();
        let effect = match recolouring(edit).filter(|_| !is_themed) {
            Some(new) => Some(markup.recolouring(frame, [old, new], located.picks_ink).await?),
            None => None,
        };
        Ok(match (effect, located.at_use.take()) {
            (Some(Recoloured { harmed: 0, .. }), _) => located,
            (Some(Recoloured { harmed, helped }), Some(at_use)) if helped > harmed => {
                Located { spot: at_use.spot, ..located }
            }
            (_, Some(at_use)) => {
                let served =
                    Cause { property: Some(property.clone()), value: Some(old.clone()), ..located.cause };
                at_use.like(&served)
            }
            (_, None) => Located { spot: None, ..located },
        })
    }

    /// With `is_themed`, its fix keeps the old colour for another theme, which one definition cannot.
    pub async fn locate_edit(&mut self, edit: &Edit, is_themed: bool, origin: &Origin) -> Result<Located> {
        let (located, frame) = (self.locate(&edit.suspect, origin).await?, origin.element_id().frame);
        let located = Box::pin(self.at_token_or_use(located, edit, is_themed, &frame)).await?;
        let anchor = &edit.suspect.selector;
        let is_marked = without_marks(anchor) != *anchor;
        let is_scoped = is_marked || located.is_of_element || anchor.split(['.', ' ']).any(is_hashed);
        let Some(selector) = edit.selector.as_ref().filter(|_| is_scoped && !edit.overrides) else {
            return Ok(located);
        };
        let rest = selector.strip_prefix(anchor.as_str());
        if selector.ends_with(anchor.as_str()) || rest.is_some_and(|rest| !rest.starts_with(' ')) {
            return Ok(located);
        }
        let selected = self.page.markup().selected_by(&frame, &edit.suspect, selector).await?;
        let Some(Selected { node, marks, is_inside }) = selected else {
            return Ok(reselected(located, None));
        };
        let last = selector.rsplit(' ').next().unwrap_or(selector);
        let inner = rest.map(str::trim_start).or((last == selector).then_some(last)).filter(|_| is_inside);
        if !is_marked {
            let is_named = !located.is_of_element && rest.is_none() && last.split('.').any(is_hashed);
            let below = inner.map(|inner| format!("{anchor} {inner}"));
            return Ok(if is_named { located } else { reselected(located, below) });
        }
        let authorship = self.authorship(&ElementId { frame, node }).await?;
        let tag = authorship.as_ref().and_then(|authorship| {
            // Markup in a string gets no scope mark.
            authorship.tags.first().filter(|tag| {
                tag.component.is_none() && tag.name.eq_ignore_ascii_case(&authorship.element.name)
            })
        });
        let is_within_scope = marks.iter().any(|mark| anchor.contains(mark))
            || tag.is_some_and(|tag| tag.file().path == located.cause.file);
        if is_within_scope {
            return Ok(located);
        }
        let is_telling = !["div", "span"].contains(&last);
        if let Some(own) = tag.filter(|_| is_telling).and_then(|tag| after_last_rule(tag, &located)) {
            return Ok(reselected(own, Some(last.into())));
        }
        let reach = match located.cause.file.rsplit('.').next() {
            Some("vue") => Some(":deep"),
            Some("svelte" | "astro") => Some(":global"),
            _ => None,
        };
        let deep = reach.zip(inner).map(|(reach, inner)| match inner.strip_prefix("> ") {
            Some(child) => format!("{anchor} > {reach}({child})"),
            None => format!("{anchor} {reach}({inner})"),
        });
        Ok(reselected(located, deep))
    }
}

/// The end of the scoped style of the component that a tag is written in.
fn after_last_rule(tag: &TagAt, like: &Located) -> Option<Located> {
    let (file, is_vue) = (tag.file(), tag.parsed.dialect == pageglass_syntax::Dialect::Vue);
    let is_scoped = |start: usize| {
        let opening = file.text[..start].rsplit("<style").next().and_then(|rest| rest.split('>').next());
        opening.is_some_and(
            |opening| if is_vue { opening.contains("scoped") } else { !opening.contains("global") },
        )
    };
    let blocks = css::scan_file(&file.path, &file.text);
    let last = blocks.iter().rfind(|block| {
        block.conditions.is_empty()
            && block.resolved == block.selector
            && !block.selector.is_empty()
            && is_scoped(block.span.start)
    });
    let own =
        Located::in_file(file, last.filter(|_| tag.parsed.dialect.is_component())?, None, like.cause.via);
    Some(own.like(&like.cause))
}
