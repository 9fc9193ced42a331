//! Gathers the errors that the validation layers report.

use std::ffi::c_void;
use std::sync::Mutex;

use ash::vk;

static VIOLATIONS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Those since the last call.
pub fn take() -> Vec<String> {
    std::mem::take(&mut VIOLATIONS.lock().expect("nothing panics under this lock"))
}

/// Whether the layers have reported an error since the last job ended.
pub fn any() -> bool {
    !VIOLATIONS
        .lock()
        .expect("nothing panics under this lock")
        .is_empty()
}

pub unsafe extern "system" fn record(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes a whole structure, whose strings last for the call.
    let parts = unsafe {
        [
            (*data).message_id_name_as_c_str(),
            (*data).message_as_c_str(),
        ]
    };
    let [id, message] = parts.map(|part| part.unwrap_or_default().to_string_lossy());
    if let Ok(mut violations) = VIOLATIONS.lock() {
        violations.push(format!(
            "{id}: {}",
            message.split_whitespace().collect::<Vec<_>>().join(" ")
        ));
    }
    vk::FALSE
}
