//! The surroundings of an audit's findings, in a file for each page.

use std::fs::File;

use pageglass_model::run::{PageResult, Run};
use pageglass_model::surroundings::Surroundings;

use crate::Store;
use crate::visual::unpack;

/// Those of all these pages. A run of an earlier release has none.
pub fn read(store: &Store, run: &Run, pages: &[PageResult]) -> Surroundings {
    let mut all = Surroundings::default();
    for file in pages.iter().flat_map(|page| &page.surroundings) {
        let opened = store.path(&run.run, file).ok().and_then(|path| File::open(path).ok());
        if let Some(Ok(Surroundings { samples, legible_in_dark })) = opened.map(unpack) {
            all.samples.extend(samples);
            all.legible_in_dark.extend(legible_in_dark);
        }
    }
    all
}
