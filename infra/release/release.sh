#!/bin/sh
# Behind `make dist`, `make install` and `make uninstall`. Runs in the root of a checkout that has been built.
set -euf
umask 022

fail() {
  printf '%s\n' "$1" >&2
  exit 2
}

# Puts a release's files in the new folder $1.
stage() {
  mkdir -p "$1/bin" "$1/lib"
  cp bin/sluice "$1/bin/"
  cp LICENSE README.md CHANGELOG.md "$1/"
  # By name, because the build's folder may still hold libraries that Sluice no longer uses.
  for jar in cli/target/lib/sluice.jar $(tr : ' ' <cli/target/libraries.txt); do
    cp "cli/target/lib/${jar##*/}" "$1/lib/"
  done
  # Likewise, because trying an example leaves other files beside it, such as the CA keys in .sluice.
  (
    set +f
    for file in docs/*.md docs/*.png docs/*.svg examples/policy.yaml examples/python/*.py examples/python/requirements.txt \
      examples/java/pom.xml examples/java/src/main/java/io/sluice/examples/*.java \
      examples/java/src/main/resources/simplelogger.properties \
      schemas/api/src/main/proto/sluice/v1/*.proto schemas/api/src/main/proto/substrate/*/v1/*.proto \
      infra/deploy/envoy/*.yaml infra/deploy/envoy/secrets/*.yaml infra/deploy/envoy/binding-cache/*.toml \
      infra/deploy/envoy/binding-cache/Cargo.lock infra/deploy/envoy/binding-cache/src/*.rs; do
      mkdir -p "$1/${file%/*}"
      cp "$file" "$1/$file"
    done
  )
  chmod -R u+w,go-w,a+rX "$1"
}

dist() {
  name=sluice-$(sed -n 's/^version=//p' cli/target/maven-archiver/pom.properties)
  mkdir -p target
  draft=$(mktemp -d target/dist.XXXXXX)
  trap 'rm -rf "$draft"' EXIT
  stage "$draft/$name"
  # Unpacked by root, the files would otherwise belong to whoever has the builder's user ID.
  tar -czf "$draft/archive" --owner=0 --group=0 --numeric-owner -C "$draft" "$name"
  mv "$draft/archive" "target/$name.tar.gz"
  echo "Wrote target/$name.tar.gz"
}

# Sets $prefix, $home and $link, and stops rather than touch what `make install` did not put there.
locate() {
  prefix=${PREFIX:-$HOME/.local}
  case $prefix in
    /*) ;;
    # Not every shell expands a tilde in an argument to make.
    \~ | \~/*) prefix=$HOME${prefix#?} ;;
    *) prefix=$PWD/$prefix ;;
  esac
  home=${DESTDIR:-}$prefix/lib/sluice
  link=${DESTDIR:-}$prefix/bin/sluice
  [ ! -e "$home" ] || [ -f "$home/lib/sluice.jar" ] || fail "$home is not an installation of Sluice; move it away first"
  if [ -e "$link" ] || [ -h "$link" ]; then
    case $(readlink "$link" || :) in
      */lib/sluice/bin/sluice) ;;
      *) fail "$link was not put there by \`make install\`; move it away first" ;;
    esac
  fi
}

install() {
  locate
  mkdir -p "${home%/*}" "${link%/*}"
  # The earlier installation stays until the new one is whole.
  draft=$(mktemp -d "$home.XXXXXX")
  trap 'rm -rf "$draft"' EXIT
  stage "$draft/new"
  [ ! -e "$home" ] || mv "$home" "$draft/old"
  mv "$draft/new" "$home"
  # A relative link survives a move of the whole prefix, but leads astray if bin is itself a link.
  if [ -h "${link%/*}" ]; then base=$prefix; else base=..; fi
  ln -sfn "$base/lib/sluice/bin/sluice" "$link"
  printf 'Installed %s\n' "$link"
}

uninstall() {
  locate
  if [ -e "$home" ] || [ -h "$link" ]; then
    rm -rf "$link" "$home"
    printf 'Removed %s and %s\n' "$link" "$home"
  else
    printf 'Nothing is installed in %s\n' "${DESTDIR:-}$prefix"
  fi
}

case ${1:-} in
  dist | install | uninstall) "$1" ;;
  *) fail 'usage: release.sh dist|install|uninstall' ;;
esac
