//! Ports through which a browser is controlled, and which its pages must never reach.

use std::net::IpAddr;
use std::sync::Mutex;

use crate::locked;

static BARRED: Mutex<Vec<u16>> = Mutex::new(Vec::new());

/// No proxy of ours connects to it for as long as this lives.
pub struct ControlPort(u16);

impl ControlPort {
    pub fn new(port: u16) -> Self {
        locked(&BARRED).push(port);
        Self(port)
    }

    pub(super) fn is_at(address: IpAddr, port: u16) -> bool {
        let address = address.to_canonical();
        (address.is_loopback() || address.is_unspecified()) && locked(&BARRED).contains(&port)
    }
}

impl Drop for ControlPort {
    fn drop(&mut self) {
        locked(&BARRED).retain(|port| *port != self.0);
    }
}

#[cfg(test)]
mod tests {
    use pageglass_model::policy::{Endpoint, Policy};

    use super::*;
    use crate::proxy::connect;

    #[tokio::test]
    async fn a_control_port_is_out_of_reach_while_it_is_one() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let endpoint = Endpoint::named("localhost", port).unwrap();
        let barred = ControlPort::new(port);
        assert!(connect(&Policy::default(), &endpoint).await.is_err());
        drop(barred);
        assert!(connect(&Policy::default(), &endpoint).await.is_ok());
    }
}
