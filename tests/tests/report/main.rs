//! Tables, source code, pictures and files.

mod families;
mod files;
mod formats;
mod models;
mod pictures;
mod source;
mod tables;

/// Compares text with the snapshot `snapshots/report_NAME.snap`.
#[track_caller]
fn snapshot(name: &str, text: impl std::fmt::Display) {
    insta::with_settings!(
        { snapshot_path => "../../../snapshots", prepend_module_to_snapshot => false, omit_expression => true },
        { insta::assert_snapshot!(format!("report_{name}"), text) }
    );
}
