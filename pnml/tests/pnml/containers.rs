//! Gzipped files, archives and folders.

use std::fs;
use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use spelunk_pnml::{ErrorKind, read, read_path, recognises};

use crate::{SMALL, accepted, assert_refused, document};

fn gzip(bytes: &[u8], level: Compression) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), level);
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A tar archive in which each of `paths` holds [`SMALL`].
fn tar(paths: &[&str]) -> Vec<u8> {
    let (mut archive, text) = (tar::Builder::new(Vec::new()), document(SMALL));
    for path in paths {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, path, text.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

fn packed(level: Compression) -> [Vec<u8>; 2] {
    [gzip(document(SMALL).as_bytes(), level), gzip(&tar(&["i/._model.pnml", "i/model.pnml", "i/instance"]), level)]
}

#[test]
fn packed_nets_read_as_plain_ones() {
    for bytes in packed(Compression::default()) {
        assert!(recognises(&bytes[..2]));
        assert_eq!(read(&*bytes).unwrap(), accepted(SMALL));
    }
}

#[test]
fn zeros_may_pad_an_archive_but_nothing_else() {
    for bytes in packed(Compression::default()) {
        for zeros in [1, 10240, 100_000] {
            assert_eq!(read(&*[bytes.clone(), vec![0; zeros]].concat()).unwrap(), accepted(SMALL));
        }
        let error = read(&*[&bytes[..], &[0; 9], b"something else"].concat()).unwrap_err();
        assert!(matches!(error.kind, ErrorKind::Archive(_)));
    }
}

#[test]
fn the_members_of_a_gzipped_file_are_one_text() {
    let members = Vec::from_iter(document(SMALL).as_bytes().chunks(50).map(|part| gzip(part, Compression::default())));
    assert_eq!(read(&*members.concat()).unwrap(), accepted(SMALL));
}

#[test]
fn every_truncation_is_noticed() {
    for bytes in packed(Compression::default()) {
        for length in 2..bytes.len() {
            assert!(matches!(read(&bytes[..length]).unwrap_err().kind, ErrorKind::Archive(_)), "at {length}");
        }
    }
}

#[test]
fn damage_that_leaves_a_valid_net_is_noticed() {
    for mut bytes in packed(Compression::none()) {
        let marking = bytes.windows(3).rposition(|window| window == b">3<").unwrap();
        bytes[marking + 1] = b'4';
        assert_refused(bytes, "the archive is truncated or corrupt");
    }
}

#[test]
fn an_archive_holds_exactly_one_model() {
    for paths in [&["i/other.pnml"][..], &["i/model.pnml", "j/model.pnml"]] {
        assert_refused(gzip(&tar(paths), Compression::fast()), "a contest instance holds exactly one model.pnml");
    }
}

#[test]
fn a_gzip_bomb_is_refused() {
    let bomb = gzip(&[b' '; 1 << 20], Compression::best()).repeat(10_000);
    assert_refused(bomb, "line 1: the file exceeds the limit of 400 unpacked bytes");
}

#[test]
fn a_folder_stands_for_its_model() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("instance-{}", std::process::id()));
    assert!(matches!(read_path(&folder).unwrap_err().kind, ErrorKind::Io(_)));
    fs::create_dir_all(&folder).unwrap();
    assert!(matches!(read_path(&folder).unwrap_err().kind, ErrorKind::NotAnInstance));
    fs::write(folder.join("model.pnml"), document(SMALL)).unwrap();
    assert_eq!(read_path(&folder).unwrap(), accepted(SMALL));
    fs::remove_dir_all(folder).unwrap();
}
