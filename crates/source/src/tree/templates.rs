//! The tags into which a template's outermost ones are put, by an `include` or as a `block`.

use std::collections::HashMap;
use std::sync::Arc;

use pageglass_syntax::{Joint, Seam};

use crate::parsed::{Parsed, TagAt};

const MAX_HOPS: usize = 6;
const MAX_HOSTS: usize = 24;

#[derive(Default)]
pub struct Templates {
    /// By the path of the one that is included.
    includes: HashMap<String, Vec<(Arc<Parsed>, Seam)>>,
    /// By the path of the one that extends them.
    bases: HashMap<String, Vec<Arc<Parsed>>>,
}

/// A name lacks its root folder, and may lack its ending and the `_` of a Rails partial.
fn is_named(parsed: &Parsed, name: &str) -> bool {
    let (path, name) =
        (format!("/{}", parsed.file.path).replace("/_", "/"), name.trim_start_matches(['.', '/']));
    let name = format!("/{name}").replace("/_", "/");
    path.rsplit_once(&name)
        .is_some_and(|(_, rest)| rest.is_empty() || (rest.starts_with('.') && !rest.contains('/')))
}

impl Templates {
    pub fn of(files: &[Arc<Parsed>]) -> Self {
        let (mut all, mut by_stem) = (Self::default(), HashMap::<&str, Vec<&Arc<Parsed>>>::new());
        for parsed in files {
            by_stem.entry(parsed.stem().trim_start_matches('_')).or_default().push(parsed);
        }
        for (parsed, seam) in
            files.iter().flat_map(|one| one.outline.seams.iter().map(move |seam| (one, seam)))
        {
            let (Joint::Include(name) | Joint::Extends(name)) = &seam.joint else { continue };
            let stem = name.rsplit('/').next().and_then(|file| file.split('.').next()).unwrap_or_default();
            let namesakes = by_stem.get(stem.trim_start_matches('_')).into_iter().flatten();
            for &other in namesakes.filter(|other| is_named(other, name) && !Arc::ptr_eq(other, parsed)) {
                match seam.joint {
                    Joint::Extends(_) => {
                        all.bases.entry(parsed.file.path.clone()).or_default().push(other.clone())
                    }
                    _ => all
                        .includes
                        .entry(other.file.path.clone())
                        .or_default()
                        .push((parsed.clone(), seam.clone())),
                }
            }
        }
        all
    }

    /// Each tag that may be its parent, and None if it may also be somewhere unknown.
    pub fn hosts(&self, root: &TagAt) -> Vec<Option<TagAt>> {
        let mut hosts = Vec::new();
        self.around(&root.parsed, root.span.start, MAX_HOPS, &mut hosts);
        hosts
    }

    fn around(&self, parsed: &Arc<Parsed>, at: usize, hops: usize, hosts: &mut Vec<Option<TagAt>>) {
        let mut blocks = Vec::new();
        for seam in parsed.outline.seams.iter().take_while(|seam| seam.at < at) {
            match &seam.joint {
                Joint::Block(_) => blocks.push(&seam.joint),
                Joint::EndBlock => drop(blocks.pop()),
                _ => {}
            }
        }
        let replaced = blocks.first().map(|block| self.replaced(parsed, block, MAX_HOPS));
        let places = replaced.filter(|places| !places.is_empty());
        let places = places.as_ref().or(self.includes.get(&parsed.file.path)).map_or(&[][..], Vec::as_slice);
        if places.is_empty() || hops == 0 || hosts.len() + places.len() > MAX_HOSTS {
            return hosts.push(None);
        }
        for (host, seam) in places {
            match seam.parent {
                Some(index) => hosts.push(Some(TagAt { parsed: host.clone(), index })),
                None => self.around(host, seam.at, hops - 1, hosts),
            }
        }
    }

    /// The block of that name in the nearest template that this one extends.
    fn replaced(&self, parsed: &Parsed, block: &Joint, hops: usize) -> Vec<(Arc<Parsed>, Seam)> {
        let bases = self.bases.get(&parsed.file.path).into_iter().flatten().take(2).filter(|_| hops > 0);
        let of = |base: &Arc<Parsed>| match base.outline.seams.iter().find(|seam| seam.joint == *block) {
            Some(seam) => vec![(base.clone(), seam.clone())],
            None => self.replaced(base, block, hops - 1),
        };
        bases.flat_map(of).collect()
    }
}
