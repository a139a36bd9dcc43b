//! The scale of viewport widths on which every fault of a report is drawn.

use pageglass_model::Widths;
use pageglass_model::run::Run;

const SWEPT: [u32; 2] = [320, 1920];
const LANDMARKS: [u32; 3] = [768, 1024, 1440];
/// The share of the strip that a label needs between itself and one at an end.
const LABEL_ROOM: f64 = 20.0;

#[derive(Clone, Copy)]
pub struct Scale {
    pub low: u32,
    pub high: u32,
}

impl Scale {
    /// The swept widths, and any others that the run looked at.
    pub fn of(run: &Run) -> Self {
        let found = run.findings.iter().flat_map(|finding| finding.widths.ranges().iter().flatten());
        let (low, high) = (found.chain(&run.options.widths))
            .fold((SWEPT[0], SWEPT[1]), |(low, high), &width| (low.min(width), high.max(width)));
        Self { low, high }
    }

    fn percent(self, width: u32) -> f64 {
        (f64::from(width) - f64::from(self.low)) * 100.0 / f64::from(self.high - self.low)
    }

    /// The style of something at this width.
    pub fn point(self, width: u32) -> String {
        format!("left:{:.2}%", self.percent(width))
    }

    /// The style of a bar for each range.
    pub fn bars(self, widths: &Widths) -> Vec<String> {
        let bar = |&[from, to]: &[u32; 2]| {
            format!("{};width:{:.2}%", self.point(from), self.percent(to) - self.percent(from))
        };
        widths.ranges().iter().map(bar).collect()
    }

    /// The widths between its ends that have room for a label, each with its style.
    pub fn landmarks(self) -> Vec<(u32, String)> {
        let mut last = 0.0;
        let has_room = |width: &u32| {
            let at = self.percent(*width);
            let fits = at - last >= LABEL_ROOM && at <= 100.0 - LABEL_ROOM;
            last = if fits { at } else { last };
            fits
        };
        LANDMARKS.into_iter().filter(has_room).map(|width| (width, self.point(width))).collect()
    }
}
