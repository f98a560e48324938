use std::path::Path;
use std::process::Command;

use super::home::Output;

/// Writes `cert.pem` and `key.pem` for localhost. The certificate is its own root.
pub fn write(folder: &Path) {
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -keyout key.pem -out cert.pem \
                     -subj /CN=localhost -addext subjectAltName=DNS:localhost,IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    Output::of(Command::new("openssl").args(arguments.split_whitespace()).current_dir(folder)).ok();
}
