//! Saved defaults with a key on top, as figment and `config` layer them.

use figment::Figment;
use figment::providers::Serialized;
use retry_runtime::{Jitter, Policy};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::ms;

fn layered<T: Serialize + DeserializeOwned>(defaults: &T, key: &str, value: &str) -> [T; 2] {
    let figment = Figment::from(Serialized::defaults(defaults)).merge((key, value));
    let config = config::Config::builder()
        .add_source(config::Config::try_from(defaults).unwrap())
        .set_override(key, value)
        .unwrap();
    [figment.extract().unwrap(), config.build().unwrap().try_deserialize().unwrap()]
}

#[derive(Deserialize, Serialize)]
struct Client {
    port: String,
    #[serde(default)]
    retry: Policy,
}

#[test]
fn any_one_key_can_be_layered_on_a_policy() {
    for policy in [Policy::DEFAULT, Policy::DEFAULT.with_attempts(5)] {
        for (key, value, retry) in [
            ("port", "80", policy),
            ("retry.backoff", "constant", policy.with_constant_backoff()),
            ("retry.backoff", "linear", policy.with_linear_backoff()),
            ("retry.base", "30s", policy.with_base(ms(30_000)).with_cap(ms(30_000))),
            ("retry.cap", "40ms", policy.with_cap(ms(40))),
            ("retry.factor", "1.5", policy.with_factor(1.5)),
            ("retry.jitter", "decorrelated", policy.with_jitter(Jitter::DECORRELATED)),
        ] {
            let defaults = Client { port: "80".into(), retry: policy };
            assert_eq!(
                layered(&defaults, key, value).map(|client| client.retry),
                [retry; 2],
                "{key}"
            );
        }
    }
}
