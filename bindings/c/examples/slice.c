// An engine's loop: it steps a jelly, draws a blade through it, and reads the skin for upload.

#include <stdio.h>
#include <stdlib.h>

#include <tetskin.h>

enum { FRAMES = 20, STROKE_FRAMES = 10 };

static void check(TetskinStatus status) {
    if (status != TETSKIN_STATUS_OK) {
        fprintf(stderr, "%s\n", tetskin_last_error());
        exit(EXIT_FAILURE);
    }
}

// Where the blade's edge is as a frame of the stroke begins.
static void place_edge(TetskinVec3 ends[2], int frame) {
    double height = 0.25 - 0.3 * frame / STROKE_FRAMES;
    ends[0] = (TetskinVec3){0.013, height, -1};
    ends[1] = (TetskinVec3){0.013, height, 1};
}

static void upload(const TetskinSkin *skin, int frame) {
    // An engine would fill its vertex buffer here if `vertices_changed`, and its index buffer below.
    if (skin->layout_changed) {
        size_t exposed = skin->index_count - skin->first_exposed;
        printf("frame %d: %zu triangles, %zu exposed\n", frame, skin->index_count / 3, exposed / 3);
    }
}

int main(void) {
    TetskinScene *scene;
    TetskinItem jelly;
    check(tetskin_scene_new(&scene));
    check(tetskin_scene_add(scene,
                            "[[body]]\n"
                            "mesh = 'builtin:cube'\n"
                            "material = 'jelly'\n"
                            "size = 0.2\n"
                            "center = [0, 0.1, 0]",
                            &jelly));

    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame < STROKE_FRAMES) {
            TetskinBlade blade = {.push = 0.2, .unfinished = frame + 1 < STROKE_FRAMES};
            place_edge(blade.before, frame);
            place_edge(blade.after, frame + 1);
            check(tetskin_scene_cut(scene, &blade));
        }
        check(tetskin_scene_step(scene));

        TetskinSkin skin;
        check(tetskin_body_skin(scene, jelly, &skin));
        upload(&skin, frame);
    }

    TetskinMesh mesh;
    check(tetskin_body_mesh(scene, jelly, &mesh));
    printf("%zu pieces\n", mesh.piece_count);
    check(tetskin_scene_free(scene));
    return EXIT_SUCCESS;
}
