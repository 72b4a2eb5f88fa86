//! Reads from a socket that stays silent twice: `cargo run --example io`.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::thread;

use retry_runtime::classify::idempotent;
use retry_runtime::retry;

// Blocking code cannot be interrupted, so the socket keeps the `timeout`.
#[retry(timeout = "250ms", attempt = a, when = idempotent::error,
        on_retry = |event| println!("attempt {} failed: {:?}", event.attempt(), event.error()))]
fn greeting(address: SocketAddr) -> io::Result<String> {
    let stream = match a.remaining() {
        Some(limit) => TcpStream::connect_timeout(&address, limit)?,
        None => TcpStream::connect(address)?,
    };
    stream.set_read_timeout(a.remaining())?;
    io::read_to_string(stream)
}

fn main() -> io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let address = listener.local_addr()?;
    thread::spawn(move || {
        let _ignored = [listener.accept()?, listener.accept()?];
        listener.accept()?.0.write_all(b"hello")
    });

    println!("{}", greeting(address)?);
    Ok(())
}
