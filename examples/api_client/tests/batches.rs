use super::{THREE_QUICK_ATTEMPTS, rig, rig_with};
use crate::client::{Batch, Error, Item};
use crate::server::{Step, item};

#[tokio::test]
async fn neither_stored_nor_rejected_items_are_sent_again() {
    let rig = rig().await;
    rig.server.script([Step::StoreOnly(2), Step::Fail(503), Step::StoreOnly(1)]);
    let nameless = Item { id: 2, name: String::new() };
    let mut batch = Batch::new([item(1), nameless.clone(), item(3), item(4)]);
    rig.client.store(&mut batch).await.unwrap();

    assert_eq!(rig.server.records().batches, [vec![1, 2, 3, 4], vec![3, 4], vec![4]]);
    assert_eq!(batch.stored, [1, 3, 4].map(item));
    assert_eq!(batch.rejected, [nameless]);
}

#[tokio::test]
async fn a_batch_goes_on_for_as_long_as_it_shrinks() {
    let rig = rig_with(THREE_QUICK_ATTEMPTS).await;
    rig.server.script([Step::StoreOnly(1); 30]);
    let mut batch = Batch::new((0..30).map(item));
    rig.client.store(&mut batch).await.unwrap();
    assert_eq!((batch.stored.len(), rig.server.seen().len()), (30, 30));
}

#[tokio::test]
async fn a_batch_that_is_stuck_says_what_is_left() {
    let rig = rig_with(THREE_QUICK_ATTEMPTS).await;
    rig.server.script([1, 0, 0].map(Step::StoreOnly));
    let mut batch = Batch::new([1, 2, 3].map(item));
    assert!(matches!(rig.client.store(&mut batch).await, Err(Error::Pending(2))));
    assert_eq!(batch.stored, [item(1)]);
    assert_eq!(batch.pending, [2, 3].map(item));
}
