//! Keeping other sites' pages from driving the server.
//!
//! A page elsewhere can make the browser send requests here, which `Origin`, `Referer` and `Sec-Fetch-Site` give
//! away. It can also point its own name at this machine and so pass for our page, which `Host` gives away.

use super::reply::HttpError;
use hyper::header::{HOST, ORIGIN, REFERER};
use hyper::http::request::Parts;
use hyper::http::uri::{Authority, Uri};
use hyper::{StatusCode, Version};
use std::net::IpAddr;

pub struct Guard {
    /// Whether only this machine can connect.
    local: bool,
    names: Vec<String>,
}

/// Reads an `--allow-host` name.
pub fn host_name(text: &str) -> Result<String, String> {
    match text.parse::<Authority>() {
        Ok(authority) if authority.host() == text => Ok(text.to_owned()),
        _ => Err("expected a name such as kauri.example.org, without a scheme or a port".into()),
    }
}

impl Guard {
    pub fn new(bound: IpAddr, names: Vec<String>) -> Guard {
        Guard { local: bound.is_loopback(), names }
    }

    fn knows(&self, name: &str) -> bool {
        // No other site can own a bare address. But 0.0.0.0 and IPv4 written as IPv6 also lead to loopback, and
        // browsers send no `Sec-Fetch-Site` to those.
        let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
        address.is_ok_and(|ip| ip.is_loopback() || (!self.local && !ip.is_unspecified() && ip == ip.to_canonical()))
            || name.eq_ignore_ascii_case("localhost")
            || self.was_given(name)
    }

    fn was_given(&self, name: &str) -> bool {
        self.names.iter().any(|given| given.eq_ignore_ascii_case(name))
    }

    /// Other sites may link to the page, but may not call the API.
    pub fn admit(&self, Parts { headers, uri, version, .. }: &Parts, api: bool) -> Result<(), HttpError> {
        let refuse = |message| Err(HttpError::new(StatusCode::FORBIDDEN, message));
        let mut hosts = headers.get_all(HOST).iter().map(|host| Authority::try_from(host.as_bytes()));
        let host = match (hosts.next(), hosts.next()) {
            (Some(Ok(host)), None) if !host.as_str().contains('@') => uri.authority().cloned().unwrap_or(host),
            // HTTP/1.0 needs no `Host`, and no browser leaves it out.
            (None, _) if *version == Version::HTTP_10 => {
                uri.authority().cloned().unwrap_or(Authority::from_static("localhost"))
            }
            _ => {
                return Err(HttpError::new(
                    StatusCode::BAD_REQUEST,
                    "a request needs one Host header, with a name and perhaps a port",
                ));
            }
        };
        if !self.knows(host.host()) {
            return refuse("the Host header does not name this server; start it with --allow-host NAME to add a name");
        }
        // Behind a proxy, the page's port need not be the one in `Host`, nor even its name.
        let is_own = |site: &Authority| *site == host || self.was_given(site.host());
        let foreign = |header| {
            let mut values = headers.get_all(header).iter();
            values.any(|value| !Uri::try_from(value.as_bytes()).is_ok_and(|uri| uri.authority().is_some_and(is_own)))
        };
        let cross_site = headers.get_all("sec-fetch-site").iter().any(|site| site != "same-origin" && site != "none");
        if api && (cross_site || foreign(ORIGIN) || foreign(REFERER)) {
            return refuse("pages of other sites may not use this server");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_server_answers_to_addresses_but_not_to_strange_names() {
        let local = Guard::new([127, 0, 0, 1].into(), Vec::new());
        let public = Guard::new([0, 0, 0, 0].into(), vec!["kauri.example".into()]);
        for (name, by_local, by_public) in [
            ("127.0.0.1", true, true),
            ("[::1]", true, true),
            ("LocalHost", true, true),
            ("192.0.2.7", false, true),
            ("KAURI.example", false, true),
            ("0.0.0.0", false, false),
            ("[::ffff:127.0.0.1]", false, false),
            ("localhost.example", false, false),
            ("127.0.0.1.example", false, false),
        ] {
            assert_eq!((local.knows(name), public.knows(name)), (by_local, by_public), "{name}");
        }
    }
}
