use super::{THREE_QUICK_ATTEMPTS, rig, rig_with, status};
use crate::client::Error;
use crate::server::Seen;
use crate::server::Step::{self, Cut};
use crate::server::files::{PIECE, contents};

/// Checks that this version of the file arrives intact, and gives the range of each request.
async fn download(script: &[Step], version: u8) -> Vec<Option<usize>> {
    let rig = rig_with(THREE_QUICK_ATTEMPTS).await;
    rig.server.script(script.iter().copied());
    let file = rig.client.download(rig.server.url("file")).await.unwrap();
    assert!(file == contents(version), "the file is damaged");
    rig.server.seen().iter().map(|seen| seen.range).collect()
}

#[tokio::test]
async fn a_download_survives_more_cuts_than_it_has_attempts() {
    let ranges: Vec<_> = (0..10).map(|cuts| (cuts > 0).then_some(cuts * PIECE)).collect();
    assert_eq!(download(&[Cut; 9], 0).await, ranges);
}

#[tokio::test]
async fn a_200_is_never_appended() {
    let ranges = download(&[Cut, Cut, Step::CutFromStart], 0).await;
    assert_eq!(ranges, [None, Some(PIECE), Some(2 * PIECE), Some(PIECE)]);
}

#[tokio::test]
async fn a_file_that_has_changed_is_taken_whole() {
    assert_eq!(download(&[Cut, Step::NewVersion], 1).await, [None, Some(PIECE)]);
}

#[tokio::test]
async fn a_range_of_another_version_is_thrown_away() {
    assert_eq!(download(&[Cut, Step::RangeOfNewVersion], 1).await, [None, Some(PIECE), None]);
}

#[tokio::test]
async fn a_range_from_the_wrong_place_is_thrown_away() {
    assert_eq!(download(&[Cut, Step::EarlyRange], 0).await, [None, Some(PIECE), None]);
}

#[tokio::test]
async fn a_refused_range_starts_the_download_again() {
    assert_eq!(download(&[Cut, Step::Fail(416)], 0).await, [None, Some(PIECE), None]);
}

#[tokio::test]
async fn a_short_range_is_not_taken_for_the_end() {
    assert_eq!(download(&[Cut, Step::ShortRange], 0).await, [None, Some(PIECE), Some(2 * PIECE)]);
}

#[tokio::test]
async fn a_passing_failure_loses_no_bytes() {
    assert_eq!(download(&[Cut, Step::Fail(503)], 0).await, [None, Some(PIECE), Some(PIECE)]);
}

#[tokio::test]
async fn a_weak_etag_is_not_resumed() {
    assert_eq!(download(&[Step::CutWithWeakEtag], 0).await, [None, None]);
}

#[tokio::test]
async fn the_same_bytes_again_are_no_progress() {
    let rig = rig_with(THREE_QUICK_ATTEMPTS).await;
    rig.server.script([Step::CutFromStart; 9]);
    assert!(matches!(rig.client.download(rig.server.url("file")).await, Err(Error::Http(_))));
    assert_eq!(rig.server.seen().len(), 3);
}

#[tokio::test]
async fn a_missing_file_is_asked_for_once_and_without_the_token() {
    let rig = rig().await;
    rig.server.script([Step::Fail(404)]);
    assert_eq!(status(rig.client.download(rig.server.url("file")).await), 404);
    assert!(matches!(rig.server.seen()[..], [Seen { has_token: false, .. }]));
}
