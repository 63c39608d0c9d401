//! The examples at the end of each command's help.

pub(super) const PROGRAM: &str = "Examples:
  tetskin                                    Opens the app on a watermelon
  tetskin fox.glb                            Opens it on a model
  tetskin run slices --render slices.png     Draws a built-in scene, with no window
  tetskin run --help                         Shows a command's options and examples";

pub(super) const INFO: &str = "Examples:
  tetskin info liver.msh
  tetskin info fox.glb --json";

pub(super) const RUN: &str = "Examples:
  tetskin run slices --export slices.glb --render slices.png
  tetskin run bowl --frames 180 --render bowl.gif --size 640x360
  tetskin run press --trace forces.csv --export press.pvd --every 5
  tetskin run scene.toml --frames 600 --report -";

pub(super) const TETRAHEDRALIZE: &str = "Examples:
  tetskin tetrahedralize fox.glb -o fox.vtu
  tetskin tetrahedralize fox.glb -o fox.msh --tets 30000 --wedge-uvs";

pub(super) const BAKE: &str = "Examples:
  tetskin bake fox.vtu --original fox.glb
  tetskin bake liver.msh --original liver.fbx --scale 0.01 --resolution 2048 --out-dir baked";

pub(super) const EXPORT: &str = "Examples:
  tetskin export liver.msh -o liver.vtu
  tetskin export fox.vtu -o fox_skin.glb";

pub(super) const IMPORT_UVS: &str = "Examples:
  tetskin import-uvs liver.msh --from unwrapped.obj --method wedge -o liver.tetuv
  tetskin import-uvs liver.msh --from liver.fbx --method barycentric -o liver_uvs.vtu";

pub(super) const RING: &str = "Examples:
  tetskin ring leg.obj --at 0,0.6,0 --squeeze 0.15 -o strapped.obj
  tetskin ring hero.glb --at 0.1,0.7,0 --fit --torus --refine radial=false -o corded.glb";

pub(super) const COMPLETIONS: &str = "Examples:
  tetskin completions bash > ~/.local/share/bash-completion/completions/tetskin
  tetskin completions fish > ~/.config/fish/completions/tetskin.fish
  tetskin completions zsh > ~/.zfunc/_tetskin";
