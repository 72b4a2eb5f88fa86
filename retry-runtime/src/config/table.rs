//! Loading and saving a set of keys, for any type that is made of them.

use core::fmt;
use core::marker::PhantomData;
use std::boxed::Box;
use std::format;
use std::string::String;
use std::vec::Vec;

use serde::de::{Deserializer, Error, MapAccess, Visitor};

use super::key;
use super::scalar::Scalar;
use super::value::Written;

/// Why well-formed values do not add up. It names a key.
pub(crate) type Refusal = Box<dyn core::error::Error>;

/// The keys of one type, each given or not. [`table!`] implements it.
pub(crate) trait Table: Default {
    type Built;
    const KEYS: &[&str];

    fn set(&mut self, key: &str, text: &str) -> Result<(), String>;
    fn finish(self) -> Result<Self::Built, Refusal>;
    fn entries(&self) -> Vec<(&'static str, Written)>;
}

/// Declares the keys of a type, in the order in which they are saved, and implements `Serialize`
/// and `Deserialize` for that type through `$keys::of` and `$keys::build`.
macro_rules! table {
    (struct $keys:ident for $built:ty { $($key:ident: $value:ty,)* }) => {
        #[derive(Default)]
        struct $keys {
            $($key: Option<$value>,)*
        }

        const _: () = {
            use std::{string::String, vec::Vec};
            use $crate::config::table::{Refusal, Table, load};
            use $crate::config::value::{Value, Written};

            impl Table for $keys {
                type Built = $built;
                const KEYS: &[&str] = &[$(stringify!($key)),*];

                fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
                    $(if key == stringify!($key) {
                        self.$key = Some(Value::read(text)?);
                    })*
                    Ok(())
                }

                fn finish(self) -> Result<$built, Refusal> {
                    self.build()
                }

                fn entries(&self) -> Vec<(&'static str, Written)> {
                    let all = [$(self.$key.map(|value| (stringify!($key), value.write()))),*];
                    all.into_iter().flatten().collect()
                }
            }

            /// See [`config`](crate::config) for the keys.
            impl serde::Serialize for $built {
                fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                    to.collect_map($keys::of(self).entries())
                }
            }

            /// See [`config`](crate::config) for the keys.
            impl<'de> serde::Deserialize<'de> for $built {
                fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                    load::<$keys, D>(from)
                }
            }
        };
    };
}
pub(crate) use table;

pub(crate) fn load<'de, T: Table, D: Deserializer<'de>>(from: D) -> Result<T::Built, D::Error> {
    // Not `deserialize_struct`: under `#[serde(flatten)]` that would hide a misspelt key.
    from.deserialize_any(Loader::<T>(PhantomData))
}

struct Loader<T>(PhantomData<T>);

impl<'de, T: Table> Visitor<'de> for Loader<T> {
    type Value = T::Built;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a table with keys among `{}`", T::KEYS.join("`, `"))
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<T::Built, M::Error> {
        let (mut table, mut seen) = (T::default(), Vec::new());
        while let Some(key) =
            map.next_key_seed(Scalar { key: None, read: |typed: &str| unseen::<T>(typed, &seen) })?
        {
            seen.push(key);
            let read = |text: &str| if text.is_empty() { Ok(()) } else { table.set(key, text) };
            map.next_value_seed(Scalar { key: Some(key), read })?;
        }
        table.finish().map_err(Error::custom)
    }

    /// A YAML section whose keys are all commented out is null.
    fn visit_unit<E: Error>(self) -> Result<T::Built, E> {
        T::default().finish().map_err(E::custom)
    }

    fn visit_none<E: Error>(self) -> Result<T::Built, E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<T::Built, D::Error> {
        load::<T, D>(from)
    }
}

fn unseen<T: Table>(typed: &str, seen: &[&str]) -> Result<&'static str, String> {
    let key = key::find(T::KEYS, typed)?;
    if seen.contains(&key) { Err(format!("`{key}` is given twice; keep one")) } else { Ok(key) }
}
