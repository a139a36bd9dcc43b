//! A line in which each keeps the place that it got on arrival, whenever its task comes to run.

use std::collections::BTreeSet;

use tokio::sync::watch;

#[derive(Default)]
pub struct Queue {
    issued: u64,
    waiting: watch::Sender<BTreeSet<u64>>,
}

/// Dropping it leaves the line.
pub struct Ticket {
    number: u64,
    waiting: watch::Sender<BTreeSet<u64>>,
}

impl Queue {
    pub fn join(&mut self) -> Ticket {
        self.issued += 1;
        self.waiting.send_modify(|waiting| _ = waiting.insert(self.issued));
        Ticket { number: self.issued, waiting: self.waiting.clone() }
    }
}

impl Ticket {
    /// Ends once all before it have left, which their own deadlines see to.
    pub async fn turn(&self) {
        let _ = self.waiting.subscribe().wait_for(|waiting| waiting.first() == Some(&self.number)).await;
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.waiting.send_modify(|waiting| _ = waiting.remove(&self.number));
    }
}
