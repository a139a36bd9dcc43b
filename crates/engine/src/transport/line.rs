//! A WebSocket to another machine, which may vanish without closing it.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, interval, timeout, timeout_at};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use super::Channel;

const PULSE: Duration = Duration::from_secs(5);
const MAX_SILENCE: Duration = Duration::from_secs(30);
const HANG_UP_DEADLINE: Duration = Duration::from_secs(3);

enum Order {
    Ping,
    HangUp,
}

/// Dropping it hangs up.
pub struct Line {
    orders: mpsc::UnboundedSender<Order>,
    /// Changes with every message, and closes with the socket.
    heard: watch::Receiver<()>,
}

impl Line {
    /// `ping` names a call that the browser itself answers. A hub would answer a WebSocket's ping in its place.
    pub async fn over<Stream>(upgraded: Stream, ping: &str) -> (Self, Channel)
    where
        Stream: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    {
        let unlimited = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
        let socket = WebSocketStream::from_raw_socket(upgraded, Role::Client, Some(unlimited)).await;
        let ((mut writer, mut reader), (channel, mut to_write, was_read)) = (socket.split(), Channel::new());
        let ((orders, mut ordered), (hears, heard)) = (mpsc::unbounded_channel(), watch::channel(()));
        // No call has this id, so its reply is dropped.
        let ping = serde_json::json!({ "id": 0, "method": ping, "params": {} }).to_string();
        let write = async move {
            let mut pulse = interval(PULSE);
            loop {
                let message = tokio::select! {
                    biased;
                    Some(message) = to_write.recv() => message,
                    order = ordered.recv() => match order {
                        Some(Order::Ping) => ping.clone(),
                        Some(Order::HangUp) | None => break,
                    },
                    _ = pulse.tick() => ping.clone(),
                };
                if writer.send(Message::text(message)).await.is_err() {
                    return;
                }
            }
            let _ = timeout(HANG_UP_DEADLINE, writer.close()).await;
        };
        let read = async move {
            let mut deadline = Instant::now() + MAX_SILENCE;
            while let Ok(Some(Ok(message))) = timeout_at(deadline, reader.next()).await {
                let Message::Text(text) = message else { continue };
                if was_read.send(text.to_string()).await.is_err() {
                    break;
                }
                hears.send_replace(());
                deadline = Instant::now() + MAX_SILENCE;
            }
        };
        tokio::spawn(async move {
            tokio::select! {
                () = write => {}
                () = read => {}
            }
        });
        (Self { orders, heard }, channel)
    }

    /// Asks, since the end of a browser may not have been heard of yet.
    pub async fn is_answered(&self) -> bool {
        let mut heard = self.heard.clone();
        heard.mark_unchanged();
        self.orders.send(Order::Ping).is_ok()
            && timeout(MAX_SILENCE, heard.changed()).await.is_ok_and(|changed| changed.is_ok())
    }

    pub async fn hang_up(&self) {
        let _ = self.orders.send(Order::HangUp);
        let _ = timeout(HANG_UP_DEADLINE, self.orders.closed()).await;
    }
}
