//! What signals do to a command.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Once, mpsc};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;
use spelunk_platform::signals::is_ignored;

static HAS_COME: AtomicBool = AtomicBool::new(false);

/// A write past `ulimit -f` then fails like one to a full disk. Unlike ignoring, a handler is not passed on to children.
pub fn survive_file_size_limit() {
    let _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
}

/// Has the signals that ask a process to end call `cancel`, so that the command can report and clear up. Only the
/// first call of a process counts, so later runs are parts of its run.
pub fn on_ending(cancel: impl Fn() + Send + 'static) {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        let (sender, receiver) = mpsc::channel::<Signals>();
        let heed = move |_| {
            HAS_COME.store(true, Relaxed);
            cancel();
        };
        let listen = move || receiver.recv().map(|mut signals| signals.forever().for_each(heed));
        // Without a thread to listen, the signals had better go on ending the process.
        if std::thread::Builder::new().spawn(listen).is_ok() {
            let _ = Signals::new(endings()).map(|signals| sender.send(signals));
        }
    });
}

/// Whether a signal has asked the process to end.
pub fn has_come() -> bool {
    HAS_COME.load(Relaxed)
}

fn endings() -> Vec<c_int> {
    let mut signals = vec![SIGINT, SIGTERM, SIGXCPU];
    // A handler would undo `nohup`.
    if !is_ignored(SIGHUP) {
        signals.push(SIGHUP);
    }
    signals
}
