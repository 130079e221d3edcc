# The checks of scripts/test-install.sh. Each starts in an empty folder.
# shellcheck shell=bash disable=SC2154 # It sets $root, $work and $prefix.

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

quietly() {
  "$@" >"$work/log" 2>&1 || fail "$*"$'\n'"$(cat "$work/log")"
}

is_the_demo() {
  diff -r --exclude=.kiln "$work/expected" "$1" || fail "$1 differs from the checkout's bake"
}

# works_from PREFIX: with its own library and all of its modules.
works_from() {
  local kiln=$1/bin/kiln demo=$1/share/kiln/demo
  [[ $(ldd "$kiln") == *"=> $1/"*libkiln* ]] || fail "$kiln loads another libkiln"
  "$kiln" build "$demo" -o baked --quiet
  is_the_demo baked
  "$kiln" texture "$demo/textures/brick.png" -o brick.tif --quiet
  quietly "$(command -v 7zz || command -v 7z)" a images.7z brick.tif
  "$kiln" texture images.7z/brick.tif -o brick.exr --quiet
}

# Of a control field such as "a (>= 1), b", one a line.
package_names() {
  tr ',' '\n' | awk 'NF {print $1}'
}

check_package() {
  quietly cpack --config "$root/build/CPackConfig.cmake" -B "$PWD"
  dpkg -x kiln_*.deb unpacked
  works_from "$PWD/unpacked/usr"
  cmp "$root/LICENSE" unpacked/usr/share/doc/kiln/copyright
  [[ -f unpacked/usr/share/man/man1/kiln-env.1.gz ]] || fail "the package has no man pages"

  local depends libraries owners owner
  depends=$(dpkg-deb --field kiln_*.deb Depends)
  [[ $depends != *-dev* ]] || fail "the package depends on -dev packages: $depends"
  quietly apt-get install --simulate --reinstall ./kiln_*.deb
  # Every library that a binary names must come from a package in Depends.
  mapfile -t libraries < <(find unpacked/usr/{bin,lib*} -type f ! -name '*.cmake' -exec objdump -p {} + |
    awk '$1 == "NEEDED" && $2 !~ /^libkiln/ {print "*-linux-gnu/" $2}' | sort -u)
  ((${#libraries[@]} > 10)) || fail "found too few libraries to check"
  owners=$(dpkg-query --search "${libraries[@]}" | cut -d: -f1 | sort -u)
  for owner in $owners; do
    # A package may be named by one that it provides.
    grep -qxFf <(package_names <<<"$depends") \
      <(dpkg-query --show -f '${Package}, ${Provides}\n' "$owner" | package_names) ||
      fail "Depends lacks $owner: $depends"
  done
}

# completes_to EXPECTED WORD...: what bash offers for the last word.
completes_to() {
  local expected=$1 COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2)) COMPREPLY=()
  _kiln "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
  [[ ${COMPREPLY[*]} == "$expected" ]] || fail "'${*:2}' completes to '${COMPREPLY[*]}'"
}

check_prefix() {
  works_from "$prefix"
  if grep -rlF -e "$root" -e "$work/first" "$prefix/lib"*/ --include='*.cmake'; then
    fail "these name the checkout or the first prefix"
  fi

  local path command flag page
  for path in "$prefix"/bin/kiln-*; do
    command=${path##*/}
    mandoc -T lint -W error "$prefix/share/man/man1/$command.1"
    page=$(mandoc -T ascii "$prefix/share/man/man1/"{kiln,"$command"}.1 | sed 's/.\x08//g')
    for flag in $("$path" --help | grep -oP '^  (-\w, )?--(\[no-\])?\K[\w-]+'); do
      [[ $page == *"--$flag"* ]] || fail "the man page of $command lacks --$flag"
    done
  done

  # shellcheck source=/dev/null
  source "$prefix/share/bash-completion/completions/kiln-env"
  completes_to "lightmap" kiln li
  completes_to "model" kiln mo
  completes_to "--platform" kiln build --pl
  completes_to "--no-mips" kiln texture a.png --no-mi
  completes_to "cube equirect" kiln-env --layout ""
  completes_to "bc1 bc3 bc4 bc5 bc6h bc7" kiln texture --format = bc
  completes_to "dds" kiln-texture --to d
  completes_to "" kiln texture --zstd ""
}

check_project() {
  local odd generator build demo=$prefix/share/kiln/demo
  cp -r "$root/tests/install/game" "my game"
  odd=$(sed -n 's/^set(odd \[=\[\(.*\)\]=\])$/\1/p' "my game/CMakeLists.txt")
  mkdir "my game/$odd"
  echo '{"version": 1, "jobs": [{"tool": "texture", "inputs": ["*.png"]}]}' >"my game/$odd/kiln.json"
  sed 's/"jobs"/"platforms": {"pc": {}, "Steam Deck": {}, "web": {}}, &/' "my game/$odd/kiln.json" \
    >"my game/$odd/platforms.json"

  for generator in Ninja "Unix Makefiles"; do
    build="built by $generator"
    cp "$demo/textures/brick.png" "my game/$odd/wall.png"
    quietly cmake -S "my game" -B "$build" -G "$generator" -DCMAKE_PREFIX_PATH="$prefix"
    quietly cmake --build "$build" --parallel "$(nproc)"
    cmp "$build/$odd/wall.ktx2" "$build/baked/wall.ktx2"
    [[ -d "$build/cache $odd" && -f $build/$odd.xml ]] || fail "$generator: a name was changed"
    cmp "$build/ports/pc/wall.ktx2" "$build/ports/Steam Deck/wall.ktx2"
    [[ ! -e $build/ports/web ]] || fail "$generator: a platform was built that PLATFORMS leaves out"

    cp -p "$build/wall.txt" before.txt
    quietly cmake --build "$build"
    [[ ! $build/wall.txt -nt before.txt ]] || fail "$generator: a rule ran again for no change"
    cp "$demo/cutouts/fence.png" "my game/$odd/wall.png"
    touch -d 2001-01-01 "my game/$odd/wall.png"
    quietly cmake --build "$build"
    ! cmp -s before.txt "$build/wall.txt" || fail "$generator: an edit with an old date was missed"
    echo broken >"my game/$odd/wall.png"
    ! cmake --build "$build" &>/dev/null || fail "$generator: a failed job passed the build"
  done

  "$build/player"
  cp -r "$demo" art
  [[ $("$build/editor") == "$("$prefix/bin/kiln" --version)" ]] || fail "the editor failed"
  "$prefix/bin/kiln" texture art/textures/brick.png -o brick.ktx2 --format bc1 --no-mips --quiet
  cmp brick.ktx2 linked/brick.ktx2
  [[ ! -e linked/.kiln ]] || fail "the library kept records"

  "$build/batch" >progress.txt || fail "the builder failed"
  is_the_demo batch
  grep -q ' skipped ' progress.txt || fail "the builder was not cancelled"
  grep -q ' cached ' progress.txt || fail "the builder did not resume"
}

# example PAGE LANGUAGE [N]: the page's Nth block of code in that language.
example() {
  awk -v start="\`\`\`$2" -v wanted="${3-1}" \
    '/^```$/ {inside = 0} inside; $0 == start {inside = ++count == wanted}' "$root/docs/$1.md"
}

check_manual() {
  local PATH=$prefix/bin:$PATH
  cp -r "$prefix/share/kiln/demo" art

  example build-systems cmake >CMakeLists.txt
  quietly cmake -B build -G Ninja
  quietly cmake --build build
  quietly cmake --install build --prefix shipped
  is_the_demo shipped/share/game

  example build-systems make >Makefile
  quietly make
  make --question || fail "Make has work left"
  touch -d '1 minute ago' baked/brick_n.ktx2 && touch -d '2 minutes ago' art/textures{/*,}
  make --question || fail "Make has work left"
  touch art/textures/brick_r.png
  ! make --question || fail "Make missed a side file"

  example build-systems sh 1 >bake.sh
  example build-systems sh 2 >check.sh
  quietly sh -e bake.sh
  rm -r baked
  quietly sh -e bake.sh
  grep -qP '(\d+) of \1 jobs done.* \1 cached' "$work/log" || fail "the CI job baked a second time"
  is_the_demo baked
  [[ -s kiln.xml && -s kiln.html ]] || fail "the CI job wrote no reports"
  rm -r baked/.kiln
  quietly sh -e check.sh
  cp art/textures/brick_n.png art/textures/brick.png
  ! sh -e check.sh 2>/dev/null || fail "--check missed an edit"

  local number
  for number in 1 2; do
    example install cpp $number >example.cpp
    c++ -std=c++17 example.cpp -I"$prefix/include" "$(find "$prefix" -name libkiln.so)" -o example
    LD_LIBRARY_PATH=$(find "$prefix" -name libkiln.so -printf %h) quietly ./example
  done
}

# path_without PROGRAM...: a PATH with all else that this one has.
path_without() {
  local folder folders bin
  bin=$(mktemp -d -p "$PWD")
  IFS=: read -ra folders <<<"$PATH"
  for folder in "${folders[@]}"; do
    [[ ! -d $folder ]] || find "$folder/" -mindepth 1 -maxdepth 1 -exec cp -sn -t "$bin" {} + 2>/dev/null || true
  done
  (cd "$bin" && rm -f "$@")
  echo "$bin"
}

# How the scripts configure a clone, told from its commands without running them.
check_setup() {
  local -x KILN_WERROR=
  git clone --quiet "file://$root" kiln
  PATH=$(path_without ccache) quietly kiln/scripts/setup.sh
  ninja -C kiln/build -t commands commands >first.txt
  grep -q -- -Wall first.txt || fail "found no compiler's command"
  ! grep -q -- -Werror first.txt || fail "warnings are errors in a user's build"

  quietly kiln/scripts/setup.sh test
  ninja -C kiln/build -t query tests/kiln-tests >/dev/null
  ninja -C kiln/build -t commands commands | cmp -s first.txt - ||
    fail "the test command would compile the product again"

  quietly cmake -S kiln --preset dev
  grep -q -- -Werror kiln/build/dev/compile_commands.json || fail "the preset allows warnings"
  rm -r kiln/build
  KILN_WERROR=ON quietly kiln/scripts/setup.sh
  grep -q -- -Werror kiln/build/compile_commands.json || fail "KILN_WERROR allows warnings"
}

# With stand-ins for Node.js 18, and for an apt-get that has version 20 or has not.
check_node() {
  git clone --quiet "file://$root" kiln
  mkdir bin
  local PATH=$PWD/bin:$PATH
  echo 18 >version
  printf '#!/bin/sh\n%s\n' "cat '$PWD/version'" >bin/node
  printf '#!/bin/sh\n%s\n' 'exec "$@"' | tee bin/sudo >bin/npm
  printf '#!/bin/sh\n%s\n' "case \$* in *'nodejs (>= 20)'*) cp '$PWD/offered' '$PWD/version';; esac" >bin/apt-get
  chmod +x bin/*

  ! kiln/scripts/test-clients.sh 2>said || fail "Node.js 18 was accepted"
  grep -q 'Install Node.js 20' said || fail "nothing asks for Node.js 20: $(cat said)"
  [[ ! -e kiln/build ]] || fail "the build began before Node.js was asked for"
  echo 20 >offered
  quietly kiln/scripts/setup.sh clients
  cmp offered version
}

# A whole build of what is committed. ccache spares the compiler only where the checkout's own build
# had the same sources and flags, and was made with CCACHE_BASEDIR set to the checkout or above.
check_clone() {
  git clone --quiet "file://$root" kiln
  KILN_WERROR=$(sed -n 's/^KILN_WERROR:BOOL=//p' "$root/build/CMakeCache.txt") \
    CCACHE_BASEDIR=$PWD/kiln CCACHE_STATSLOG=$PWD/ccache.log \
    quietly kiln/scripts/run.sh build kiln/testdata/demo/kiln.json
  is_the_demo kiln/testdata/demo/baked
  quietly cmake --install kiln/build --prefix installed
  [[ -f installed/share/man/man1/kiln.1 ]] || fail "run.sh left no man pages to install"
  [[ -z $(git -C kiln status --porcelain) ]] || fail "the build left files that git does not ignore"
  echo "The clone compiled $(grep -c '^cache_miss' ccache.log) of $(grep -c '^#' ccache.log) sources anew."
}
