// Seeded random calls, with null, freed and mixed-up handles and with bad numbers. It reads all that is lent.

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include <tetskin.h>

enum { SCENES = 2, ITEMS = 3, CALLS = 400 };

static TetskinScene *scenes[SCENES];
static TetskinItem items[SCENES][ITEMS];

static double number(void) {
    const double bad[] = {NAN, INFINITY, -1, 0, 1e300};
    return rand() % 60 ? 0.1 * rand() / RAND_MAX : bad[rand() % 5];
}

static TetskinVec3 point(void) {
    return (TetskinVec3){number(), number(), number()};
}

static TetskinStatus read_skin(TetskinScene *scene, TetskinItem item) {
    TetskinSkin skin;
    TetskinStatus status = tetskin_body_skin(scene, item, &skin);
    for (size_t index = 0; !status && index < skin.index_count; index++) {
        assert(skin.indices[index] < skin.vertex_count);
        assert(isfinite(skin.vertices[skin.indices[index]].position[1]));
    }
    return status;
}

static TetskinStatus read_mesh(TetskinScene *scene, TetskinItem item) {
    TetskinMesh mesh;
    TetskinStatus status = tetskin_body_mesh(scene, item, &mesh);
    for (size_t corner = 0; !status && corner < 4 * mesh.tet_count; corner++) {
        assert(mesh.corners[corner] < mesh.particle_count);
        assert(isfinite(mesh.positions[mesh.corners[corner]].y));
    }
    return status;
}

static TetskinStatus call_at_random(void) {
    const int own = rand() % SCENES;
    TetskinScene *scene = rand() % 30 ? scenes[own] : NULL;
    TetskinItem item = items[rand() % 10 ? own : 1 - own][rand() % ITEMS];
    TetskinItem *made = rand() % 10 ? &items[own][rand() % ITEMS] : NULL;
    const TetskinVec3 points[] = {{0, 0, 0}, {0.1, 0, 0}, {0, 0.1, 0}, {0, 0, 0.1}, point()};
    const uint32_t corners[] = {0, 1, 2, 3, 1, 2, 3, (uint32_t)rand() % 6};
    const TetskinBlade blade = {
        .before = {{number(), 1, -1}, {number(), 1, 1}},
        .after = {{number(), -1, -1}, {number(), -1, 1}},
        .push = number(),
        .mode = (uint32_t)rand() % 4,
        .unfinished = (uint32_t)rand() % 2,
    };
    const TetskinEvent *events;
    TetskinLoad load;
    TetskinHit hit;
    size_t count;

    // What is freed or removed keeps its handle here, so that it is used again.
    switch (rand() % 17) {
    case 0:
        if (rand() % 4) {
            return tetskin_scene_advance(scene, number() / 4, NULL);
        }
        return tetskin_scene_free(scene);
    case 1:
        if (tetskin_scene_body_count(scenes[own], &count) == TETSKIN_STATUS_OK) {
            return tetskin_scene_body(scene, (size_t)rand() % 3, made);
        }
        return rand() % 2 ? tetskin_scene_new(&scenes[own]) : tetskin_scene_copy(scenes[1 - own], &scenes[own]);
    case 2:
    case 3: return tetskin_scene_add_tets(scene, points, 5, corners, 1 + (size_t)rand() % 2, "", made);
    case 4: return tetskin_scene_add(scene, "[[collider]]\nshape = 'sphere'\nradius = 0.02", made);
    case 5: return tetskin_body_change(scene, item, "[[pin]]\nparticles = [2]", made);
    case 6: return tetskin_body_grab(scene, item, point(), number(), made);
    case 7: return tetskin_item_move(scene, item, point(), NULL);
    case 8: return tetskin_item_load(scene, item, &load);
    case 9: return tetskin_item_remove(scene, item);
    case 10: return tetskin_scene_cut(scene, rand() % 10 ? &blade : NULL);
    case 11: return tetskin_scene_raycast(scene, point(), point(), &hit);
    case 12: return tetskin_scene_events(scene, &events, &count);
    case 13: return read_skin(scene, item);
    case 14: return read_mesh(scene, item);
    default: return tetskin_scene_step(scene);
    }
}

int main(int count, char **arguments) {
    for (int argument = 1; argument < count; argument++) {
        srand((unsigned)atoi(arguments[argument]));
        int worked = 0;
        for (int scene = 0; scene < SCENES; scene++) {
            tetskin_scene_new(&scenes[scene]);
        }
        for (int call = 0; call < CALLS; call++) {
            TetskinStatus status = call_at_random();
            assert(status != TETSKIN_STATUS_INTERNAL);
            assert(status == TETSKIN_STATUS_OK || *tetskin_last_error());
            worked += status == TETSKIN_STATUS_OK;
        }
        assert(worked > CALLS / 10 && worked < CALLS);
        for (int scene = 0; scene < SCENES; scene++) {
            tetskin_scene_free(scenes[scene]);
        }
    }
}
