//! A port that a browser is told of at its start, and that leads to whichever proxy its profile's page has.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

use crate::locked;

type Onward = Arc<Mutex<Option<SocketAddr>>>;

pub struct Gate {
    pub address: SocketAddr,
    onward: Onward,
    server: JoinHandle<()>,
}

/// Dropping it shuts the gate.
pub struct Passage {
    onward: Onward,
    proxy: SocketAddr,
}

impl Gate {
    pub async fn start() -> io::Result<Self> {
        let (listener, onward) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?, Onward::default());
        Ok(Self {
            address: listener.local_addr()?,
            server: tokio::spawn(serve(listener, onward.clone())),
            onward,
        })
    }

    pub fn lead_to(&self, proxy: SocketAddr) -> Passage {
        *locked(&self.onward) = Some(proxy);
        Passage { onward: self.onward.clone(), proxy }
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.server.abort();
    }
}

impl Drop for Passage {
    fn drop(&mut self) {
        locked(&self.onward).take_if(|proxy| *proxy == self.proxy);
    }
}

async fn serve(listener: TcpListener, onward: Onward) {
    loop {
        let Ok((mut client, _)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let Some(proxy) = *locked(&onward) else { continue };
        // It ends with the proxy's end of it.
        tokio::spawn(async move {
            let mut proxy = TcpStream::connect(proxy).await?;
            client.set_nodelay(true).and(proxy.set_nodelay(true))?;
            tokio::io::copy_bidirectional(&mut client, &mut proxy).await
        });
    }
}
