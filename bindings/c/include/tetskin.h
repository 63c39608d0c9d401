// tetskin: a real-time softbody simulator that you can cut.
// Units are metres, kilograms, seconds and degrees. Y is up, and the axes are right-handed.
//
// Errors. A call that can fail returns a status, and tetskin_last_error says why. Its outputs are then untouched.
//
// Ownership. You own each scene, until you give it to tetskin_scene_free. What you pass in is copied, and is
// yours again when the call returns. What is lent to you stays the library's, and its call says for how long.
// Text is UTF-8, and ends in a zero. A null, freed or made-up handle is an error, and is never read through.
//
// Threads. Any call may be made on any thread. Calls on one scene take turns, and different scenes run side by
// side. Do not read what a scene has lent while another thread makes the call that ends the loan.
//
// cbindgen writes this file from the crate beside it.

#ifndef TETSKIN_H
#define TETSKIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Goes up when the interface gains something. Nothing is ever taken out or changed.
#define TETSKIN_INTERFACE_VERSION 1

// The cut follows the blade, through the tets.
#define TETSKIN_CUT_EXACT 0

// It parts the nearest faces, and adds no tets.
#define TETSKIN_CUT_SPLIT 1

// It removes the tets that it touches.
#define TETSKIN_CUT_REMOVE 2

// How a call went.
typedef enum {
  // It worked.
  TETSKIN_STATUS_OK = 0,
  // An argument, or what is in a file, is wrong.
  TETSKIN_STATUS_INVALID = 1,
  // A scene is null or freed, or an item is not in it.
  TETSKIN_STATUS_BAD_HANDLE = 2,
  // A file could not be read or written.
  TETSKIN_STATUS_IO = 3,
  // The library has a fault. The scene can only be freed.
  TETSKIN_STATUS_INTERNAL = 4,
} TetskinStatus;

// What an event is. Later versions may add to these.
typedef enum {
  // One that this interface has no name for.
  TETSKIN_EVENT_KIND_OTHER = 0,
  TETSKIN_EVENT_KIND_CUT = 1,
  TETSKIN_EVENT_KIND_TEAR = 2,
  // The cut or the tear before it freed the piece with `particle`.
  TETSKIN_EVENT_KIND_NEW_PIECE = 3,
  // The piece with `particle` fell asleep.
  TETSKIN_EVENT_KIND_FELL_ASLEEP = 4,
  TETSKIN_EVENT_KIND_WOKE = 5,
  // The piece with `particle` began to press on `other`, which is 0 for the floor.
  TETSKIN_EVENT_KIND_CONTACT = 6,
  // The tie `other` broke or was cut.
  TETSKIN_EVENT_KIND_TIE_PARTED = 7,
} TetskinEventKind;

// A world with its skins, names and timeline.
typedef struct TetskinScene TetskinScene;

// A body, a pin, a collider or anything else in one scene. 0 is none.
typedef uint64_t TetskinItem;

// A point or a direction.
typedef struct {
  double x;
  double y;
  double z;
} TetskinVec3;

// A body's tets as they are now. A particle keeps its index for good; one that a cut has merged away is in no tet.
typedef struct {
  const TetskinVec3 *positions;
  const TetskinVec3 *velocities;
  size_t particle_count;
  // Four particles for each tet.
  const uint32_t *corners;
  size_t tet_count;
  size_t piece_count;
} TetskinMesh;

// Something that happened to a body. What its kind does not have is zero.
typedef struct {
  TetskinEventKind kind;
  uint32_t particle;
  uint64_t frame;
  TetskinItem body;
  TetskinItem other;
  // Of a contact.
  TetskinVec3 point;
  // Of a contact, on the piece, in newton seconds.
  TetskinVec3 impulse;
} TetskinEvent;

// A vertex of a skin: 80 bytes, with no padding.
typedef struct {
  float position[3];
  float normal[3];
  // The way that u grows, and the sign that makes normal x tangent the way of v.
  float tangent[4];
  // (0, 0) is the image's lower left corner.
  float uv[2];
  // Linear RGBA, to multiply the texture. On an exposed face it is the region's, and alpha is 0 where there is none.
  float color[4];
  // Where it is in the rest shape, for solid textures.
  float rest[3];
  // Below the uncut skin.
  float depth;
} TetskinVertex;

// The indices that one of a model's materials draws.
typedef struct {
  // As in the model's file.
  const char *material;
  size_t first_index;
  size_t index_count;
} TetskinSubmesh;

// A body's surface as it is now.
typedef struct {
  const TetskinVertex *vertices;
  size_t vertex_count;
  // Three for each triangle, anticlockwise from outside.
  const uint32_t *indices;
  size_t index_count;
  // From this index on, the triangles are those that cuts exposed.
  size_t first_exposed;
  // Those before it, by material. A boundary has none.
  const TetskinSubmesh *submeshes;
  size_t submesh_count;
  // Whether the vertices must be uploaded again.
  bool vertices_changed;
  // Whether the indices must be too, and the counts may differ.
  bool layout_changed;
} TetskinSkin;

// One sweep of an edge. Start from zeros, which are the defaults.
typedef struct {
  // The edge's two ends, as it was.
  TetskinVec3 before[2];
  // And as it is.
  TetskinVec3 after[2];
  // The speed at which the pieces that it frees move apart.
  double push;
  // One of TETSKIN_CUT_EXACT, TETSKIN_CUT_SPLIT and TETSKIN_CUT_REMOVE.
  uint32_t mode;
  // Not 0 if the stroke goes on in the next frame.
  uint32_t unfinished;
} TetskinBlade;

// Where a ray first meets a body's boundary.
typedef struct {
  // It is 0 if the ray meets none, as is all the rest.
  TetskinItem body;
  double distance;
  TetskinVec3 point;
  TetskinVec3 normal;
} TetskinHit;

// A rotation.
typedef struct {
  double x;
  double y;
  double z;
  double w;
} TetskinQuat;

// What something felt in the last step. What its kind cannot feel is zero.
typedef struct {
  // Of the flesh on a pin, a collider or a scheduled cut.
  TetskinVec3 force;
  // Likewise on a pin or a collider, about its pivot.
  TetskinVec3 torque;
  // In a tie or a physical ring.
  double tension;
} TetskinLoad;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.1.0". It is lent for good.
const char *tetskin_version(void);

// The TETSKIN_INTERFACE_VERSION of the library that is linked, which must be at least your header's.
uint32_t tetskin_interface_version(void);

// Reads a body's tets. Its arrays are lent until this is next called for the body. Steps and cuts leave them alone.
TetskinStatus tetskin_body_mesh(TetskinScene *scene,
                                TetskinItem body,
                                TetskinMesh *mesh);

// The name of one of a body's joints, in the order of tetskin_body_set_pose, or null past the last. It is lent until
// this is next called.
TetskinStatus tetskin_body_joint_name(TetskinScene *scene,
                                      TetskinItem body,
                                      size_t index,
                                      const char **name);

// Over the next step, takes a body's rig to a pose. Each joint's matrix is what a vertex shader gets: its transform
// in the model's coordinates times its inverse bind matrix, as 16 floats, column by column. With a `morph_count`
// of 0, the morph targets are at rest.
//
// # Safety
// `joints` has 16 floats for each of `joint_count` joints, and `morphs` has `morph_count`.
TetskinStatus tetskin_body_set_pose(TetskinScene *scene,
                                    TetskinItem body,
                                    const float *joints,
                                    size_t joint_count,
                                    const float *morphs,
                                    size_t morph_count);

// What happened in the last step or advance, and in the cuts just before it. It is lent until this is next called.
TetskinStatus tetskin_scene_events(TetskinScene *scene,
                                   const TetskinEvent **events,
                                   size_t *count);

// Applies any of a scene file's tables, such as "[[collider]]\nshape = 'sphere'" or "[world]\nground = false".
// If it fails, nothing has changed. It copies the scene meanwhile, so it is not for every frame.
// `item` gets what was added, or the first body among several things, or 0. It may be null.
//
// # Safety
// `toml` is text.
TetskinStatus tetskin_scene_add(TetskinScene *scene,
                                const char *toml,
                                TetskinItem *item);

// Adds a body from your own tets, wound either way, with keys of a [[body]] such as "young = 2e4". Points that are
// in no tet are dropped. `body` may be null.
//
// # Safety
// `points` has `point_count` points, `corners` has four indices for each of `tet_count` tets, and `keys` is text.
TetskinStatus tetskin_scene_add_tets(TetskinScene *scene,
                                     const TetskinVec3 *points,
                                     size_t point_count,
                                     const uint32_t *corners,
                                     size_t tet_count,
                                     const char *keys,
                                     TetskinItem *body);

// Changes a body by keys of a [[body]], such as "young = 2e4" or "animation = 'Run'", and adds its [[pin]],
// [[region]] and [[force]] tables. The rest is as for tetskin_scene_add.
//
// # Safety
// `toml` is text.
TetskinStatus tetskin_body_change(TetskinScene *scene, TetskinItem body, const char *toml, TetskinItem *item);

// How many bodies it has.
TetskinStatus tetskin_scene_body_count(TetskinScene *scene, size_t *count);

// One of its bodies, counted from 0 in the order that they were added.
TetskinStatus tetskin_scene_body(TetskinScene *scene, size_t index, TetskinItem *body);

// The first pin, collider, ring, tie or cut that has this name.
//
// # Safety
// `name` is text.
TetskinStatus tetskin_scene_find(TetskinScene *scene, const char *name, TetskinItem *item);

// Takes something out of its scene. A pin or a grab lets go. What a body has lent is freed.
TetskinStatus tetskin_item_remove(TetskinScene *scene, TetskinItem item);

// Makes an empty scene.
TetskinStatus tetskin_scene_new(TetskinScene **scene);

// Opens a scene file, a mesh, a model, or a built-in scene by its name.
//
// # Safety
// `path` is text.
TetskinStatus tetskin_scene_open(const char *path, TetskinScene **scene);

// Makes a scene that goes on exactly as this one would, as for undo. Its items have numbers of their own.
TetskinStatus tetskin_scene_copy(TetskinScene *scene, TetskinScene **copy);

// Frees a scene and all that it has lent. Null is allowed. Freeing the last one ends the library's threads.
TetskinStatus tetskin_scene_free(TetskinScene *scene);

// Takes one step.
TetskinStatus tetskin_scene_step(TetskinScene *scene);

// Takes the whole steps that fit in so many seconds, and keeps the rest for the next call. A machine that cannot
// keep up sees slow motion. `steps` may be null.
TetskinStatus tetskin_scene_advance(TetskinScene *scene,
                                    double seconds,
                                    uint32_t *steps);

// How many steps it has taken.
TetskinStatus tetskin_scene_frame(TetskinScene *scene, uint64_t *frame);

// Writes the present state: the tets as .vtu, .msh, .mesh or .node; the skins as .glb, .gltf, .obj, .ply, .stl or
// .usda; or the whole scene as .toml, which tetskin_scene_open goes on from.
//
// # Safety
// `path` is text.
TetskinStatus tetskin_scene_export(TetskinScene *scene,
                                   const char *path);

// What has been ignored or approximated since this was last called, a line for each. It is lent until then again.
TetskinStatus tetskin_scene_warnings(TetskinScene *scene,
                                     const char **warnings);

// Rebuilds a body's skin: its model's, if that is shown, or else its boundary. Its arrays are lent until this is next
// called for the body. Steps and cuts leave them alone.
TetskinStatus tetskin_body_skin(TetskinScene *scene,
                                TetskinItem body,
                                TetskinSkin *skin);

// Why the last call that failed on this thread did. It is lent until another fails on this thread.
const char *tetskin_last_error(void);

// Cuts all that the blade sweeps. Tough flesh is cut only after the next step.
TetskinStatus tetskin_scene_cut(TetskinScene *scene, const TetskinBlade *blade);

// The force with which tough flesh resisted the latest tetskin_scene_cut, in the last step.
TetskinStatus tetskin_scene_blade_force(TetskinScene *scene, TetskinVec3 *force);

// Finds what is under a pointer.
TetskinStatus tetskin_scene_raycast(TetskinScene *scene,
                                    TetskinVec3 origin,
                                    TetskinVec3 direction,
                                    TetskinHit *hit);

// Takes a soft hold of the flesh within `radius` of the particle nearest `point`.
TetskinStatus tetskin_body_grab(TetskinScene *scene,
                                TetskinItem body,
                                TetskinVec3 point,
                                double radius,
                                TetskinItem *grab);

// Over the next step, moves a collider or a grab to a point, or a pin to an offset from where it was made.
// A collider or a pin also turns, unless `rotation` is null.
TetskinStatus tetskin_item_move(TetskinScene *scene,
                                TetskinItem item,
                                TetskinVec3 to,
                                const TetskinQuat *rotation);

// What something felt in the last step.
TetskinStatus tetskin_item_load(TetskinScene *scene, TetskinItem item, TetskinLoad *load);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TETSKIN_H */
