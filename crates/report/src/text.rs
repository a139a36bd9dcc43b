//! Lines of text with a few colours. Nothing that a page wrote can act on a terminal through it.

use anstyle::{AnsiColor, Style};
use pageglass_model::Severity;
use pageglass_model::redact::Redactor;
use pageglass_model::text::abridge;

pub const MAX_ERROR_BYTES: usize = 600;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Caution,
    Bad,
    /// What went wrong, which may quote input of any length. It is cut once it is masked, while a secret has its name.
    Cause,
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Critical => Self::Bad,
            Severity::Warning => Self::Caution,
            Severity::Info => Self::Faint,
        }
    }
}

impl Tone {
    fn style(self) -> Style {
        match self {
            Self::Plain | Self::Cause => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Caution => AnsiColor::Yellow.on_default().bold(),
            Self::Bad => AnsiColor::Red.on_default().bold(),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Text(Vec<(Tone, String)>);

impl Text {
    pub fn add(&mut self, tone: Tone, words: impl AsRef<str>) -> &mut Self {
        self.0.push((tone, pageglass_model::text::inert(words.as_ref())));
        self
    }

    pub fn end(&mut self) -> &mut Self {
        self.0.push((Tone::Plain, "\n".into()));
        self
    }

    pub fn line(&mut self, tone: Tone, words: impl AsRef<str>) -> &mut Self {
        self.add(tone, words).end()
    }

    /// With its tabs and its line ends, without which it would not apply.
    pub fn diff(&mut self, diff: &str) -> &mut Self {
        for line in diff.split_inclusive('\n') {
            let tone = match line.as_bytes() {
                [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] => Tone::Strong,
                [b'+', ..] => Tone::Good,
                [b'-', ..] => Tone::Bad,
                [b'@', ..] => Tone::Faint,
                _ => Tone::Plain,
            };
            let (words, end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
            let cells: Vec<String> = words.split('\t').map(pageglass_model::text::inert).collect();
            self.0.extend([(tone, cells.join("\t")), (Tone::Plain, end.into())]);
        }
        self
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(_, words)| words.len()).sum()
    }

    pub fn append(&mut self, more: Self) -> &mut Self {
        self.0.extend(more.0);
        self
    }

    /// Its start, if the whole is over the budget.
    pub fn cut(mut self, budget: usize) -> Self {
        const NOTE: &str = "… (cut: raise --budget, or use --json)";
        if self.bytes() <= budget {
            return self;
        }
        let mut room = budget.saturating_sub(NOTE.len() + 1);
        for (_, words) in &mut self.0 {
            let fits = words.len() <= room;
            words.truncate(words.floor_char_boundary(room));
            room = if fits { room - words.len() } else { 0 };
        }
        self.line(Tone::Faint, NOTE);
        self
    }

    pub fn redacted(self, redactor: &Redactor) -> Self {
        let mask = |(tone, words): (Tone, String)| match tone {
            Tone::Cause => (tone, abridge(&redactor.text(&words), MAX_ERROR_BYTES)),
            _ => (tone, redactor.text(&words)),
        };
        Self(self.0.into_iter().map(mask).collect())
    }

    pub fn plain(&self) -> String {
        self.0.iter().map(|(_, words)| words.as_str()).collect()
    }

    pub fn colored(&self) -> String {
        self.0.iter().map(|(tone, words)| format!("{0}{words}{0:#}", tone.style())).collect()
    }
}

/// The rendering with the most items, out of `count`, whose size is within the budget. It has one at least.
pub fn fit<T>(count: usize, budget: usize, render: impl Fn(usize) -> T, size: impl Fn(&T) -> usize) -> T {
    let mut best = render(count.min(1));
    for shown in 2..=count {
        let candidate = render(shown);
        // The last item may still fit, since it takes the note about the rest away.
        if size(&candidate) <= budget {
            best = candidate;
        } else if shown + 1 != count {
            break;
        }
    }
    best
}

/// The bytes of the larger part. A client shows its model one of the two, so each has the whole budget.
pub fn brief_size((text, json): &(Text, serde_json::Value)) -> usize {
    text.bytes().max(json.to_string().len())
}
