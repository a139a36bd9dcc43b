//! Finds where the Tab key goes round in circles, and tries every way out that a keyboard user has.

use std::time::Duration;

use pageglass_engine::Result;
use pageglass_model::Artifact;
use pageglass_model::acts::{label_acts, label_dismisses};
use pageglass_model::artifact::{Element, Trap};
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::Gatherer;
use super::tabbing::{Landing, Stop, Tabbing};
use crate::frames::Scan;
use crate::keyboard::Chord;

const DEADLINE: Duration = Duration::from_secs(20);
const MAX_BUTTONS_TRIED: usize = 6;

#[derive(Deserialize)]
struct Surroundings {
    holder: Element,
    is_dialog: bool,
    buttons: Vec<Button>,
    keys: Vec<String>,
}

#[derive(Deserialize)]
struct Button {
    node: u32,
    label: String,
    /// By its markup.
    closes: bool,
}

pub async fn gather(gatherer: &Gatherer, scan: &Scan) -> Result<Artifact<Vec<Trap>>> {
    let tabbing = Tabbing::begin(gatherer, scan).await?;
    let traps = match tokio::time::timeout_at(Instant::now() + DEADLINE, find_circle(&tabbing)).await {
        Err(_) => {
            Artifact::Truncated(Vec::new(), format!("the Tab walk ended after {} s", DEADLINE.as_secs()))
        }
        Ok(circle) => match circle? {
            None => Artifact::partial(Vec::new(), scan.missing.clone()),
            // Escape would close the dialog that someone has opened.
            Some(_) if gatherer.frames.has_checkpoint() && scan.has_modal => {
                Artifact::Unsupported("a driven page's dialog is not tried with Escape".into())
            }
            Some(stops) => {
                Artifact::Present(Circle { tabbing: &tabbing, stops }.judge().await?.into_iter().collect())
            }
        },
    };
    tabbing.end().await.map(|()| traps)
}

async fn find_circle(tabbing: &Tabbing<'_>) -> Result<Option<Vec<Stop>>> {
    let (mut stops, mut repeats) = (Vec::<Stop>::new(), 0);
    for step in 0.. {
        let stop = match tabbing.press(&Chord::tab()).await? {
            Landing { stop: Some(stop), .. } if stop.is_opened || !tabbing.is_in_opened => stop,
            Landing { dropped: Some(_), .. } if repeats < 10 => {
                repeats += 1;
                continue;
            }
            Landing { stop: None, .. } if step == 0 => continue,
            _ => break,
        };
        match stops.iter().rposition(|known| known.element.handle == stop.element.handle) {
            None => {
                stops.push(stop);
                repeats = 0;
            }
            Some(start) if start + 1 < stops.len() => return Ok(Some(stops.split_off(start))),
            Some(_) if repeats < stop.most_repeats() => repeats += 1,
            Some(_) => return Ok((!stop.is_opaque()).then(|| vec![stop])),
        }
    }
    Ok(None)
}

struct Circle<'a> {
    tabbing: &'a Tabbing<'a>,
    stops: Vec<Stop>,
}

impl Circle<'_> {
    async fn judge(&self) -> Result<Option<Trap>> {
        let Surroundings { holder, is_dialog, buttons, .. } = self.surroundings().await?;
        // Any other button may act, in whatever language. On a driven page, closing ends its state.
        let (closers, unpressed): (Vec<_>, Vec<_>) = buttons.into_iter().partition(|button| {
            (label_dismisses(&button.label, is_dialog) || (button.closes && !label_acts(&button.label)))
                && !self.tabbing.gatherer.frames.has_checkpoint()
        });
        if self.leads_out(&Chord::tab()).await? || self.lets_go(&Chord::parse("Escape")?).await? {
            return Ok(None);
        }
        if self.obeys_a_named_key().await? || self.has_a_way_out(&closers).await? {
            return Ok(None);
        }
        let leaves_backwards = self.leads_out(&Chord::shift_tab()).await?;
        Ok(Some(Trap {
            stops: self.stops.iter().map(|stop| stop.element.clone()).collect(),
            holder,
            leaves_backwards,
            may_close: unpressed.iter().any(|button| {
                label_dismisses(&button.label, is_dialog) || (is_dialog && !label_acts(&button.label))
            }),
            unpressed: unpressed.into_iter().map(|button| button.label).collect(),
        }))
    }

    /// Of the stops that are in the first one's document.
    async fn surroundings(&self) -> Result<Surroundings> {
        let (gatherer, first) = (self.tabbing.gatherer, self.stops[0].element.handle);
        let handles =
            self.stops.iter().map(|stop| stop.element.handle).filter(|own| own.frame == first.frame);
        gatherer
            .core
            .call(
                &gatherer.frames.frame_of(first)?,
                "trapAround",
                json!([handles.map(|own| own.node).collect::<Vec<_>>()]),
            )
            .await
    }

    /// Presses it once round, and a little more.
    async fn leads_out(&self, chord: &Chord) -> Result<bool> {
        for _ in 0..self.stops.len() + 2 {
            let Landing { stop, .. } = self.tabbing.press(chord).await?;
            if stop.is_none_or(|stop| self.stops.iter().all(|own| own.element.handle != stop.element.handle))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn lets_go(&self, chord: &Chord) -> Result<bool> {
        self.tabbing.gatherer.core.press(chord).await?;
        self.tabbing.gatherer.core.settle(Duration::from_secs(1), true).await?;
        self.leads_out(&Chord::tab()).await
    }

    async fn obeys_a_named_key(&self) -> Result<bool> {
        for chord in self.surroundings().await?.keys.iter().flat_map(|keys| Chord::parse(keys)) {
            if self.lets_go(&chord).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A button may close it, or show the key that does.
    async fn has_a_way_out(&self, closers: &[Button]) -> Result<bool> {
        let gatherer = self.tabbing.gatherer;
        let frame = gatherer.frames.frame_of(self.stops[0].element.handle)?;
        for Button { node, .. } in closers.iter().take(MAX_BUTTONS_TRIED) {
            gatherer.core.call::<bool>(&frame, "focusOn", json!([node])).await?;
            if self.lets_go(&Chord::parse("Enter")?).await? || self.obeys_a_named_key().await? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
