//! The conditions that a page can be checked under, besides those that it loads in.

use crate::Failure;
use crate::named::named;

named!(Condition {
    Dark = "dark",
    Rtl = "rtl",
    LongText = "long-text",
    TextSpacing = "text-spacing",
    ForcedColors = "forced-colors",
});

impl Condition {
    /// How a finding's message ends.
    pub fn in_words(self) -> String {
        match self {
            Self::Dark => " in dark mode".into(),
            other => format!(" under {other}"),
        }
    }

    /// What `not_checked` lists it as, in place of a rule.
    pub fn as_check(self) -> String {
        format!("vary {self}")
    }
}

impl std::str::FromStr for Condition {
    type Err = Failure;

    fn from_str(name: &str) -> Result<Self, Failure> {
        let plain = name.to_ascii_lowercase().replace('_', "-");
        Self::ALL.iter().copied().find(|one| one.name() == plain).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|one| one.name()).collect();
            Failure::new(
                format!("there is no condition {name:?}"),
                format!("Give --vary some of {}, or none.", names.join(", ")),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_as_people_type_it() {
        let read = ["RTL", "long_text", "ltr"].map(|name| name.parse::<Condition>().ok());
        assert_eq!(read, [Some(Condition::Rtl), Some(Condition::LongText), None]);
    }
}
