//! A running `kauri serve`, and a client plain enough to send what ordinary ones will not.
#![allow(dead_code, reason = "the tests and the benchmark each use their own part")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// A server on a free loopback port, ended when dropped.
pub struct Server {
    pub child: Child,
    /// `127.0.0.1:PORT`.
    pub address: String,
}

impl Server {
    /// `command` is the program with `serve` and any flags but the port.
    pub fn start(command: &mut Command) -> Server {
        let child = command.args(["--port", "0"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut server = Server { child, address: String::new() };
        let mut line = String::new();
        BufReader::new(server.child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let (_, address) = line.split_once("http://").expect("the server prints its address");
        server.address = address.trim_end().trim_end_matches('/').to_owned();
        server
    }

    pub fn connect(&self) -> Client {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream.set_nodelay(true).unwrap();
        Client { stream: BufReader::new(stream), host: self.address.clone() }
    }

    pub fn get(&self, target: &str) -> Response {
        self.connect().send("GET", target, &[], b"").response()
    }

    pub fn post(&self, target: &str, body: impl AsRef<[u8]>) -> Response {
        self.connect().send("POST", target, &[], body.as_ref()).response()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The target of a query.
pub fn query(position: &str, more: &str) -> String {
    format!("/api/query?position={}{more}", form_urlencoded::byte_serialize(position.as_bytes()).collect::<String>())
}

/// The target of a probe.
pub fn probe(position: &str) -> String {
    query(position, "").replacen("query", "probe", 1)
}

/// One connection.
pub struct Client {
    stream: BufReader<TcpStream>,
    /// What goes in the `Host` header.
    pub host: String,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    headers: Vec<(String, String)>,
    pub body: String,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(given, _)| given.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The body of a 200.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    /// Checks that this is a refusal with that status, whose `error` says `words`.
    #[track_caller]
    pub fn refuses(&self, status: u16, words: &str) {
        assert_eq!((self.status, self.header("content-type")), (status, Some("application/json")), "{}", self.body);
        let object: serde_json::Value = serde_json::from_str(&self.body).unwrap();
        assert!(object["error"].as_str().unwrap().contains(words), "{object} lacks {words:?}");
    }
}

impl Client {
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> &mut Client {
        self.stream.get_mut().write_all(bytes.as_ref()).unwrap();
        self
    }

    pub fn send(&mut self, method: &str, target: &str, headers: &[&str], body: &[u8]) -> &mut Client {
        let length = (!body.is_empty()).then(|| format!("Content-Length: {}", body.len()));
        let headers: String =
            headers.iter().copied().chain(length.as_deref()).flat_map(|line| [line, "\r\n"]).collect();
        let head = format!("{method} {target} HTTP/1.1\r\nHost: {}\r\n{headers}\r\n", self.host);
        self.write([head.as_bytes(), body].concat())
    }

    /// Says that no more will be sent.
    pub fn half_close(&mut self) -> &mut Client {
        self.stream.get_ref().shutdown(std::net::Shutdown::Write).unwrap();
        self
    }

    /// All that comes until the server closes the connection.
    pub fn rest(&mut self) -> String {
        std::io::read_to_string(&mut self.stream).unwrap()
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.stream.read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }

    fn text(&mut self, length: usize) -> String {
        let mut bytes = vec![0; length];
        self.stream.read_exact(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    /// The status and the headers, leaving the body unread.
    pub fn head(&mut self) -> Response {
        let status = self.line().split(' ').nth(1).expect("the server replies").parse().unwrap();
        let header = || self.line().split_once(": ").map(|(name, value)| (name.to_owned(), value.to_owned()));
        Response { status, headers: std::iter::from_fn(header).collect(), body: String::new() }
    }

    /// The next piece of a streamed body, or `None` at its end.
    pub fn chunk(&mut self) -> Option<String> {
        let length = usize::from_str_radix(&self.line(), 16).unwrap();
        let chunk = self.text(length);
        self.line();
        (length > 0).then_some(chunk)
    }

    /// The next piece of a streamed body that is more than spaces.
    pub fn streamed_line(&mut self) -> String {
        std::iter::from_fn(|| self.chunk()).find(|chunk| !chunk.trim().is_empty()).unwrap()
    }

    pub fn response(&mut self) -> Response {
        let head = self.head();
        let body = match head.header("content-length") {
            Some(length) => self.text(length.parse().unwrap()),
            None => std::iter::from_fn(|| self.chunk()).collect(),
        };
        Response { body, ..head }
    }
}
