//! Adds up a V8 heap snapshot by constructor.

use std::collections::{HashMap, VecDeque};
use std::io::{BufReader, Read};

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// Only the global object of our own world has it.
const OWN_GLOBAL: &str = "\"pageglassChanges\"";

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Share {
    pub count: i64,
    pub bytes: i64,
}

#[derive(Deserialize)]
struct Snapshot {
    snapshot: Value,
    nodes: Vec<u64>,
    edges: Vec<u32>,
    /// They are the page's data, in which a lone surrogate may stand, and only a few are read.
    strings: Vec<Box<RawValue>>,
}

/// Where one kind of record has its fields, and the names of its types.
struct Layout<const N: usize> {
    width: usize,
    at: [usize; N],
    types: Vec<String>,
}

impl<const N: usize> Layout<N> {
    fn of(meta: &Value, record: &str, wanted: [&str; N]) -> Option<Self> {
        let fields = meta[format!("{record}_fields")].as_array()?;
        let at: Option<Vec<usize>> =
            wanted.iter().map(|name| fields.iter().position(|field| field == name)).collect();
        let types = serde_json::from_value(meta[format!("{record}_types")][0].clone()).ok()?;
        Some(Self { width: fields.len(), at: at?.try_into().ok()?, types })
    }

    fn read<T: Copy + Into<u64>>(&self, records: &[T], index: usize) -> Option<[usize; N]> {
        let record = records.get(index * self.width..(index + 1) * self.width)?;
        Some(self.at.map(|at| record[at].into() as usize))
    }
}

/// What can be reached without passing through our own world. An object's storage counts as the object's.
pub fn by_constructor(file: impl Read) -> Option<HashMap<String, Share>> {
    let Snapshot { snapshot, nodes, edges, strings } = serde_json::from_reader(BufReader::new(file)).ok()?;
    let node = Layout::of(&snapshot["meta"], "node", ["type", "name", "self_size", "edge_count"])?;
    let edge = Layout::of(&snapshot["meta"], "edge", ["type", "name_or_index", "to_node"])?;
    let mut starts = vec![0];
    for index in 0..nodes.len() / node.width {
        starts.push(starts[index] + node.read(&nodes, index)?[3]);
    }
    let edges_of = |index: usize| {
        let all = (starts[index]..starts[index + 1]).filter_map(|at| edge.read(&edges, at));
        all.filter_map(|[kind, name, to]| Some((edge.types.get(kind)?.as_str(), name, to / node.width)))
    };
    let is_named = |name: usize, wanted: &str| strings.get(name).is_some_and(|text| text.get() == wanted);
    let mut is_seen = vec![false; starts.len() - 1];
    for index in 0..is_seen.len() {
        if edges_of(index).any(|(kind, name, _)| kind == "property" && is_named(name, OWN_GLOBAL)) {
            let contexts = edges_of(index)
                .filter(|&(kind, name, _)| kind == "internal" && is_named(name, "\"native_context\""));
            for own in contexts.map(|(.., to)| to).chain([index]) {
                *is_seen.get_mut(own)? = true;
            }
        }
    }
    // Each share is known by a type, and for objects by a name too.
    let mut shares = HashMap::<(&str, Option<usize>), Share>::new();
    let mut waiting = VecDeque::from([(0, None)]);
    while let Some((index, owner)) = waiting.pop_front() {
        let [kind, name, size, _] = node.read(&nodes, index)?;
        let kind = node.types.get(kind)?.as_str();
        let is_storage = kind == "array"
            || strings.get(name).is_some_and(|text| text.get().starts_with("\"system / JSArrayBuffer"));
        let owner = owner.filter(|_| is_storage);
        let class = owner.unwrap_or((kind, matches!(kind, "object" | "native").then_some(name)));
        let share = shares.entry(class).or_default();
        (share.count, share.bytes) = (share.count + i64::from(owner.is_none()), share.bytes + size as i64);
        for (link, _, to) in edges_of(index).filter(|(link, ..)| *link != "weak") {
            if !std::mem::replace(is_seen.get_mut(to)?, true) {
                waiting.push_back((to, Some(class).filter(|_| link == "internal" && kind == "object")));
            }
        }
    }
    let mut named = HashMap::<String, Share>::new();
    for ((kind, name), Share { count, bytes }) in shares {
        let name = name.and_then(|name| serde_json::from_str::<String>(strings.get(name)?.get()).ok());
        let share = named
            .entry(name.map_or_else(
                || format!("({})", kind.rsplit(' ').next().unwrap_or(kind)),
                |name| plain_name(&name),
            ))
            .or_default();
        (share.count, share.bytes) = (share.count + count, share.bytes + bytes);
    }
    Some(named)
}

/// An element's name has its attributes, and a window's its address.
fn plain_name(name: &str) -> String {
    let name = name.trim_start_matches("Detached ");
    let word: String = name
        .chars()
        .take_while(|letter| letter.is_alphanumeric() || "<_$-".contains(*letter))
        .take(60)
        .collect();
    match () {
        () if word.starts_with('<') => format!("{word}>"),
        () if word.is_empty() || ["system", "blink", "InternalNode"].contains(&&*word) => "(system)".into(),
        () => word,
    }
}
