//! Which origins the caller allows, as flags and configs spell them.

use crate::Failure;
use crate::policy::{Endpoint, Policy};
use crate::run::RunOptions;

#[derive(Debug, Clone, Default)]
pub struct Origins {
    /// Nothing is contacted but `allowed` and the pages that were asked for.
    pub lockdown: bool,
    pub allowed: Vec<String>,
}

impl Origins {
    /// A lockdown of either holds, and what either allows is allowed.
    pub fn and(&self, other: &Self) -> Self {
        Self {
            lockdown: self.lockdown || other.lockdown,
            allowed: [&self.allowed[..], &other.allowed].concat(),
        }
    }

    pub fn policy(&self, pages: impl IntoIterator<Item = Endpoint>) -> Result<Policy, Failure> {
        let mut allowed = Vec::from_iter(pages);
        for origin in &self.allowed {
            allowed.extend(origin_endpoints(origin)?);
        }
        allowed.dedup();
        Ok(if self.lockdown { Policy::lockdown(allowed) } else { Policy::default() })
    }
}

impl From<&RunOptions> for Origins {
    fn from(options: &RunOptions) -> Self {
        Self { lockdown: options.lockdown, allowed: options.allow_origin.clone() }
    }
}

/// What an `--allow-origin` value stands for. A bare host name means both of its usual ports.
pub fn origin_endpoints(origin: &str) -> Result<Vec<Endpoint>, Failure> {
    let spellings = if origin.contains("://") {
        vec![origin.to_owned()]
    } else {
        vec![format!("http://{origin}"), format!("https://{origin}")]
    };
    let endpoints: Option<Vec<_>> = spellings.iter().map(|url| Endpoint::of_url(url)).collect();
    endpoints.filter(|_| !origin.contains('*')).ok_or_else(|| {
        Failure::new(
            format!("{origin:?} is not an origin"),
            "Give --allow-origin one origin, such as https://cdn.example.com.",
        )
    })
}
