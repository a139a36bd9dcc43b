//! Asks the framework that made an element where it is written.

use pageglass_engine::Result;
use pageglass_page::makers::Maker;

use super::Sources;
use super::traces::Whose;
use crate::stacks::{self, Link, Origin, Told, react};

impl Sources<'_> {
    pub(super) async fn told_of(&mut self, makers: Vec<Maker>) -> Result<Told> {
        let mut links = Vec::new();
        for maker in makers {
            let origin = Box::pin(self.origin_in(&maker.trace)).await?;
            let child_origin = Box::pin(self.origin_in(&maker.child_trace)).await?;
            links.push(Link { maker, origin, child_origin });
        }
        Ok(tokio::task::block_in_place(|| stacks::told_by(self.tree, &links)))
    }

    async fn origin_in(&mut self, trace: &str) -> Result<Origin> {
        let (cause, whose) = match react::caller_in(trace) {
            Ok(frame) => self.place_of(&frame).await?,
            Err(origin) => return Ok(origin),
        };
        Ok(match whose {
            Whose::Project => Origin::Own(cause.file, cause.line.zip(cause.column)),
            // What its map puts outside `--source` is as little to be edited as a library.
            Whose::Library | Whose::Mapped => Origin::Library,
            Whose::Served | Whose::Bundler => Origin::Unknown,
        })
    }
}
