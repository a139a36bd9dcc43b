//! The addresses that a route stands for, in any framework's notation.

use pageglass_model::reach::PageName;

#[derive(Clone, PartialEq)]
enum Segment {
    Text(String),
    Any,
    Optional,
    Rest,
}

#[derive(Clone)]
pub struct Pattern {
    written: String,
    segments: Vec<Segment>,
}

impl Pattern {
    pub fn new(path: &str) -> Self {
        let segment = |part: &str| match part {
            _ if part == "$" || part.contains("[...") || part.contains('*') || part.ends_with('+') => {
                Segment::Rest
            }
            _ if part.starts_with("[[") || part.starts_with("{-") || part.ends_with('?') => Segment::Optional,
            _ if part.contains(['[', ':', '$']) => Segment::Any,
            _ => Segment::Text(part.to_lowercase()),
        };
        let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
        Self { written: format!("/{}", parts.join("/")), segments: parts.into_iter().map(segment).collect() }
    }

    /// Below a route that is not known.
    pub fn anywhere(mut self) -> Self {
        self.segments.insert(0, Segment::Rest);
        self
    }

    /// With every route below it.
    pub fn and_below(mut self) -> Self {
        self.segments.push(Segment::Rest);
        self
    }

    pub fn has_parameters(&self) -> bool {
        self.segments.iter().any(|segment| !matches!(segment, Segment::Text(_)))
    }

    /// That an address fits it says nothing of that address.
    pub fn catches_all(&self) -> bool {
        self.segments.contains(&Segment::Rest)
            && !self.segments.iter().any(|segment| matches!(segment, Segment::Text(_)))
    }

    pub fn name(&self) -> PageName {
        let is_needless = |part: &&str| {
            part.starts_with("[[") || part.starts_with("{-") || (part.starts_with(':') && part.ends_with('?'))
        };
        let whole = self.written.strip_suffix("/*").filter(|_| !self.catches_all()).unwrap_or(&self.written);
        let least =
            Self::new(&whole.split('/').filter(|part| !is_needless(part)).collect::<Vec<_>>().join("/"));
        let is_address = !least.has_parameters();
        PageName { route: if is_address { least.written } else { self.written.clone() }, is_address }
    }

    /// `route` has no origin. One that routes by its fragment is judged by that.
    pub fn fits(&self, route: &str) -> bool {
        let path = route.split_once('#').map_or(route, |(_, fragment)| fragment.trim_start_matches('!'));
        let path = percent_encoding::percent_decode_str(path.split('?').next().unwrap_or_default());
        let path = path.decode_utf8_lossy().to_lowercase();
        let path = path.trim_end_matches("/index.html").trim_end_matches(".html");
        let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
        // How many of the parts the segments so far can have taken.
        let mut taken = vec![0];
        for segment in &self.segments {
            let next = |&count: &usize| match segment {
                Segment::Text(text) if parts.get(count) != Some(&text.as_str()) => 0..0,
                Segment::Text(_) | Segment::Any => count + 1..count + 2,
                Segment::Optional => count..count + 2,
                Segment::Rest => count..parts.len() + 1,
            };
            taken = taken.iter().flat_map(next).filter(|count| *count <= parts.len()).collect();
            taken.sort_unstable();
            taken.dedup();
        }
        taken.contains(&parts.len())
    }
}
