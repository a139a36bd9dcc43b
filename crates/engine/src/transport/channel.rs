//! Whole messages in and out, whatever carries them.

use std::io;

use futures_util::{SinkExt, StreamExt};
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

/// A page that floods the console is slowed down instead of filling our memory.
const INCOMING_BACKLOG: usize = 64;

pub struct Channel {
    pub(super) outgoing: mpsc::UnboundedSender<String>,
    pub(super) incoming: mpsc::Receiver<String>,
}

impl Channel {
    pub(super) fn new() -> (Self, mpsc::UnboundedReceiver<String>, mpsc::Sender<String>) {
        let (outgoing, to_write) = mpsc::unbounded_channel();
        let (was_read, incoming) = mpsc::channel(INCOMING_BACKLOG);
        (Self { outgoing, incoming }, to_write, was_read)
    }

    /// For a protocol that routes its own messages.
    pub fn into_halves(self) -> (mpsc::UnboundedSender<String>, mpsc::Receiver<String>) {
        (self.outgoing, self.incoming)
    }

    /// Gives `command` descriptors 3 and 4, over which Chromium speaks NUL-terminated JSON.
    /// It exits when they close, which the system sees to even if we are killed.
    #[cfg(unix)]
    pub fn pipe(command: &mut tokio::process::Command) -> io::Result<Self> {
        use command_fds::{CommandFdExt, FdMapping};
        use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
        use tokio::net::unix::pipe;

        let ((their_input, our_output), (our_input, their_output)) = (io::pipe()?, io::pipe()?);
        let mappings = vec![
            FdMapping { parent_fd: their_input.into(), child_fd: 3 },
            FdMapping { parent_fd: their_output.into(), child_fd: 4 },
        ];
        command.as_std_mut().fd_mappings(mappings).map_err(io::Error::other)?;
        let mut writer = pipe::Sender::from_owned_fd(our_output.into())?;
        let reader = BufReader::with_capacity(1 << 16, pipe::Receiver::from_owned_fd(our_input.into())?);

        let (channel, mut to_write, was_read) = Self::new();
        tokio::spawn(async move {
            while let Some(message) = to_write.recv().await {
                if writer.write_all((message + "\0").as_bytes()).await.is_err() {
                    break;
                }
            }
        });
        tokio::spawn(async move {
            let mut messages = reader.split(0);
            while let Ok(Some(bytes)) = messages.next_segment().await {
                let text = String::from_utf8(bytes)
                    .unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into());
                if was_read.send(text).await.is_err() {
                    break;
                }
            }
        });
        Ok(channel)
    }

    /// Leaves a pipe unused but open, so that the browser still ends when we do.
    #[cfg(unix)]
    pub fn hold_open(mut self) {
        tokio::spawn(async move {
            while self.incoming.recv().await.is_some() {}
            drop(self.outgoing);
        });
    }

    pub async fn websocket(url: &str) -> io::Result<Self> {
        // The default of 16 MiB is too little for a tall screenshot.
        let unlimited = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
        let (socket, _) = tokio_tungstenite::connect_async_with_config(url, Some(unlimited), true)
            .await
            .map_err(io::Error::other)?;
        let (mut writer, mut reader) = socket.split();
        let (channel, mut to_write, was_read) = Self::new();
        tokio::spawn(async move {
            while let Some(message) = to_write.recv().await {
                if writer.send(Message::text(message)).await.is_err() {
                    break;
                }
            }
            let _ = writer.close().await;
        });
        tokio::spawn(async move {
            while let Some(Ok(message)) = reader.next().await {
                if let Message::Text(text) = message
                    && was_read.send(text.to_string()).await.is_err()
                {
                    break;
                }
            }
        });
        Ok(channel)
    }
}
