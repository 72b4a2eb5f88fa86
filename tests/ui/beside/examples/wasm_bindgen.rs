use retry_runtime::retry;

#[wasm_bindgen::prelude::wasm_bindgen]
#[retry]
pub fn load(id: u32) -> Result<u32, wasm_bindgen::JsValue> {
    Ok(id)
}

fn main() {}
