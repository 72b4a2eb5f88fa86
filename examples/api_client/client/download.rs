//! HTTP's rules for resuming a download, which keep two versions of a file from being spliced.

use reqwest::header::{ACCEPT_ENCODING, CONTENT_RANGE, ETAG, HeaderValue, IF_RANGE, RANGE};
use reqwest::{RequestBuilder, Response, StatusCode, Url};
use retry_runtime::classify;

use super::error::Error;

/// What one attempt at a download leaves for the next.
pub(super) struct Download {
    url: Url,
    bytes: Vec<u8>,
    /// The version that the bytes belong to. Without one, the download cannot be resumed.
    etag: Option<HeaderValue>,
    /// The length of the whole file, if the server has given it with a range.
    length: Option<usize>,
    /// The most bytes that any attempt has held.
    furthest: usize,
}

impl Download {
    pub fn new(url: Url) -> Self {
        Self { url, bytes: Vec::new(), etag: None, length: None, furthest: 0 }
    }

    pub fn host(&self) -> &str {
        self.url.authority()
    }

    /// Asks for the rest of the file, or for all of it if it has changed.
    pub fn request(&self, http: &reqwest::Client) -> RequestBuilder {
        // A range counts the bytes as they were sent, so they must not be compressed on the way.
        let request = http.get(self.url.clone()).header(ACCEPT_ENCODING, "identity");
        let Some(etag) = &self.etag else { return request };
        request.header(RANGE, format!("bytes={}-", self.bytes.len())).header(IF_RANGE, etag)
    }

    /// Gives the response back if its body may be appended.
    pub fn accept(&mut self, response: Response) -> Result<Response, Error> {
        let etag = response.headers().get(ETAG);
        match (response.status(), content_range(&response)) {
            // This is the whole file, whatever was asked for. A weak ETag promises no exact bytes.
            (StatusCode::OK, _) => {
                self.start_over();
                self.etag = etag.filter(|etag| !etag.as_bytes().starts_with(b"W/")).cloned();
            }
            (StatusCode::PARTIAL_CONTENT, Some((start, length)))
                if start == self.bytes.len() && etag.is_some() && etag == self.etag.as_ref() =>
            {
                self.length = Some(length);
            }
            (status, _) => {
                if status != StatusCode::RANGE_NOT_SATISFIABLE {
                    classify::error_for_status(response)?;
                }
                self.start_over();
                return Err(Error::WrongPart);
            }
        }
        Ok(response)
    }

    /// Says whether the download is now further on than it has ever been. Fetching the same bytes
    /// again is no progress, or a server that cannot resume would be retried until the deadline.
    pub fn append(&mut self, chunk: &[u8]) -> bool {
        self.bytes.extend_from_slice(chunk);
        let before = self.furthest;
        self.furthest = before.max(self.bytes.len());
        self.furthest > before
    }

    /// Gives the file, once a body has ended. A server may send a shorter range than was asked for.
    pub fn finish(&mut self) -> Result<Vec<u8>, Error> {
        match self.length {
            Some(length) if length != self.bytes.len() => Err(Error::Incomplete),
            _ => Ok(std::mem::take(&mut self.bytes)),
        }
    }

    fn start_over(&mut self) {
        self.bytes.clear();
        (self.etag, self.length) = (None, None);
    }
}

/// The start and the file's length, from a header such as `bytes 100-199/500`.
fn content_range(response: &Response) -> Option<(usize, usize)> {
    let range = response.headers().get(CONTENT_RANGE)?.to_str().ok()?.strip_prefix("bytes ")?;
    let ((start, _), (_, length)) = (range.split_once('-')?, range.split_once('/')?);
    Some((start.parse().ok()?, length.parse().ok()?))
}
