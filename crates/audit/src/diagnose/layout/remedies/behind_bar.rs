use super::{Chain, Remedy};

pub fn propose(_: &Chain) -> Vec<Remedy> {
    Vec::new()
}
