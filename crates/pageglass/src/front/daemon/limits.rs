//! What a named browser may contact. It is kept in a file, so that it outlives an idle exit or a kill.

use std::fs;
use std::io::ErrorKind;

use pageglass_model::Failure;
use pageglass_session::launch::Launch;
use pageglass_session::socket::Address;
use pageglass_store::runs::write_atomically;
use serde::{Deserialize, Serialize};

const EXTENSION: &str = "limits";

#[derive(Serialize, Deserialize)]
pub struct Limits {
    lockdown: bool,
    allow_origin: Vec<String>,
    /// Its address may hold a password, and so is not kept.
    has_proxy: bool,
}

fn to_start_over(name: &str) -> String {
    format!("To start over, run `pageglass close --browser {name}`.")
}

impl Limits {
    pub fn keep(launch: &Launch, address: &Address) -> Result<(), Failure> {
        let limits = Self {
            lockdown: launch.lockdown,
            allow_origin: launch.allow_origin.clone(),
            has_proxy: launch.proxy.is_some(),
        };
        if !limits.lockdown && !limits.has_proxy {
            return Ok(());
        }
        let write = || write_atomically(&address.file(EXTENSION), &serde_json::to_vec(&limits)?);
        write().map_err(|error| address.unusable(&error))
    }

    pub fn read(address: &Address) -> Result<Option<Self>, Failure> {
        let read = match fs::read(address.file(EXTENSION)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        read.map_err(|error| {
            let error = format!("cannot read what the browser {:?} may contact: {error}", address.name);
            Failure::new(error, to_start_over(&address.name))
        })
    }

    pub fn forget(address: &Address) {
        let _ = fs::remove_file(address.file(EXTENSION));
    }

    /// Refuses a call that would start the browser again with wider limits.
    pub fn admit(&self, asked: &Launch, name: &str) -> Result<(), Failure> {
        let is_wider = asked.allow_origin.iter().any(|origin| !self.allow_origin.contains(origin));
        if self.lockdown && is_wider {
            let error = format!(
                "the browser {name:?} is under --lockdown, and was not started with this --allow-origin"
            );
            return Err(Failure::new(error, format!("Leave --allow-origin out. {}", to_start_over(name))));
        }
        if self.has_proxy && asked.proxy.is_none() {
            let error = format!("the browser {name:?} was started with --proxy, and has ended since");
            return Err(Failure::new(error, format!("Give --proxy again. {}", to_start_over(name))));
        }
        Ok(())
    }

    pub fn impose(self, launch: &mut Launch) {
        if self.lockdown {
            (launch.lockdown, launch.allow_origin) = (true, self.allow_origin);
        }
    }
}
