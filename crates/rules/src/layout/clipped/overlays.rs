use crate::{Evidence, Hit};

pub fn hits(_: &Evidence) -> Vec<Hit> {
    Vec::new()
}
