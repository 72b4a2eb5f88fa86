//! Loading and saving a set of keys, for any type that is made of them.

use core::fmt;
use core::marker::PhantomData;
use std::boxed::Box;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, Unexpected, Visitor};

use super::key;
use super::scalar::{Scalar, error_at};
use super::value::{Value, Written};

/// Why well-formed values do not add up. It names a key.
pub(crate) type Refusal = Box<dyn core::error::Error>;

/// The keys of one type, each given or not. [`table!`] implements it.
pub(crate) trait Table: Default {
    type Built;
    const KEYS: &[&str];

    /// Reads the next value of `map` into `key`. Errors call it `path`.
    fn set<'de, M: MapAccess<'de>>(
        &mut self,
        key: &str,
        path: &str,
        map: &mut M,
    ) -> Result<(), M::Error>;
    fn finish(self) -> Result<Self::Built, Refusal>;
}

/// What a key can hold: a [`Value`], or the type that another [`table!`] builds.
pub(crate) trait Entry: Sized {
    /// Reads the next value of `map`. Null or a blank string counts as left out.
    fn load<'de, M: MapAccess<'de>>(path: &str, map: &mut M) -> Result<Option<Self>, M::Error>;
    fn save(&self) -> Written;
}

impl<T: Value> Entry for T {
    fn load<'de, M: MapAccess<'de>>(path: &str, map: &mut M) -> Result<Option<T>, M::Error> {
        let read = |text: &str| (!text.is_empty()).then(|| T::read(text)).transpose();
        map.next_value_seed(Scalar { key: Some(path), read })
    }

    fn save(&self) -> Written {
        self.write()
    }
}

/// Declares the keys of a type, in the order in which they are saved, and implements `Serialize`,
/// `Deserialize` and [`Entry`] for that type through `$keys::of` and `$keys::build`.
macro_rules! table {
    (struct $keys:ident for $built:ty { $($key:ident: $value:ty,)* }) => {
        #[derive(Default)]
        struct $keys {
            $($key: Option<$value>,)*
        }

        const _: () = {
            use serde::de::MapAccess;
            use $crate::config::table::{Entry, Loader, Refusal, Table, load};
            use $crate::config::value::Written;

            impl Table for $keys {
                type Built = $built;
                const KEYS: &[&str] = &[$(stringify!($key)),*];

                fn set<'de, M: MapAccess<'de>>(
                    &mut self,
                    key: &str,
                    path: &str,
                    map: &mut M,
                ) -> Result<(), M::Error> {
                    $(if key == stringify!($key) {
                        self.$key = Entry::load(path, map)?;
                    })*
                    Ok(())
                }

                fn finish(self) -> Result<$built, Refusal> {
                    self.build()
                }
            }

            impl Entry for $built {
                fn load<'de, M: MapAccess<'de>>(
                    path: &str,
                    map: &mut M,
                ) -> Result<Option<Self>, M::Error> {
                    map.next_value_seed(Loader::<$keys>::new(Some(path)))
                }

                fn save(&self) -> Written {
                    let keys = $keys::of(self);
                    let all = [$(keys.$key.map(|entry| (stringify!($key), Entry::save(&entry)))),*];
                    Written::Table(all.into_iter().flatten().collect())
                }
            }

            /// See [`config`](crate::config) for the keys.
            impl serde::Serialize for $built {
                fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                    serde::Serialize::serialize(&Entry::save(self), to)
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

/// Loads a table that is not inside another of ours.
pub(crate) fn load<'de, T: Table, D: Deserializer<'de>>(from: D) -> Result<T::Built, D::Error> {
    match Loader::<T>::new(None).deserialize(from)? {
        Some(built) => Ok(built),
        // A YAML section whose keys are all commented out is null.
        None => T::default().finish().map_err(Error::custom),
    }
}

/// Gives `None` for null or a blank string.
pub(crate) struct Loader<'p, T> {
    /// The keys that lead here from the outermost of our tables, joined by dots.
    path: Option<&'p str>,
    table: PhantomData<T>,
}

impl<'p, T> Loader<'p, T> {
    pub(crate) fn new(path: Option<&'p str>) -> Self {
        Self { path, table: PhantomData }
    }
}

impl<'de, T: Table> DeserializeSeed<'de> for Loader<'_, T> {
    type Value = Option<T::Built>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        // Not `deserialize_struct`: under `#[serde(flatten)]` that would hide a misspelt key.
        from.deserialize_any(self)
    }
}

impl<'de, T: Table> Visitor<'de> for Loader<'_, T> {
    type Value = Option<T::Built>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a table with keys among `{}`", T::KEYS.join("`, `"))?;
        self.path.map_or(Ok(()), |path| write!(f, " for `{path}`"))
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let (mut table, mut seen) = (T::default(), Vec::new());
        while let Some(key) = map.next_key_seed(Scalar {
            key: self.path,
            read: |typed: &str| unseen::<T>(typed, &seen),
        })? {
            seen.push(key);
            let path = self.path.map_or_else(|| key.into(), |outer| format!("{outer}.{key}"));
            table.set(key, &path, &mut map)?;
        }
        table.finish().map(Some).map_err(|refusal| error_at(self.path, &refusal.to_string()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        // serde's own error would quote the whole string, however long it is.
        if text.trim().is_empty() {
            Ok(None)
        } else {
            Err(E::invalid_type(Unexpected::Other("string"), &self))
        }
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_none<E: Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        self.deserialize(from)
    }
}

fn unseen<T: Table>(typed: &str, seen: &[&str]) -> Result<&'static str, String> {
    let key = key::find(T::KEYS, typed)?;
    if seen.contains(&key) { Err(format!("`{key}` is given twice; keep one")) } else { Ok(key) }
}

/// A key that has no default.
pub(crate) fn needed<T>(value: Option<T>, key: &str, meaning: &str) -> Result<T, Refusal> {
    value.ok_or_else(|| format!("`{key}` is missing: {meaning}").into())
}
