//! Links the addon as Node wants it. It is never unloaded, since its threads outlive a worker.

fn main() {
    napi_build::setup();
}
