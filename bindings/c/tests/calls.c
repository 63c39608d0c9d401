// Each call against a formula, and then the mistakes that can be made with it.

#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include <tetskin.h>

#define OK(call) assert((call) == TETSKIN_STATUS_OK)
#define FAILS(call, status, words) \
    assert((call) == TETSKIN_STATUS_##status && strstr(tetskin_last_error(), words))

static const TetskinVec3 POINTS[] = {{0, 0, 0}, {0.1, 0, 0}, {0, 0.1, 0}, {0, 0, 0.1}};
static const uint32_t CORNERS[] = {0, 1, 2, 3};
static const TetskinBlade BLADE = {.before = {{0.03, 1, -1}, {0.03, 1, 1}}, .after = {{0.03, -1, -1}, {0.03, -1, 1}}};

static TetskinScene *one_tet(TetskinItem *body) {
    TetskinScene *scene;
    OK(tetskin_scene_new(&scene));
    OK(tetskin_scene_add(scene, "[world]\nground = false", NULL));
    OK(tetskin_scene_add_tets(scene, POINTS, 4, CORNERS, 1, "density = 600\ndrag = 5", body));
    return scene;
}

static void a_pin_bears_the_weight_and_moves(void) {
    TetskinItem body, pin, found;
    TetskinScene *scene = one_tet(&body);
    OK(tetskin_body_change(scene, body, "[[pin]]\nname = 'base'\nparticles = [0, 1, 3]", &pin));
    OK(tetskin_scene_find(scene, "base", &found));
    assert(found == pin);
    OK(tetskin_item_move(scene, pin, (TetskinVec3){0, 0.01, 0}, NULL));
    for (int frame = 0; frame < 60; frame++) {
        OK(tetskin_scene_step(scene));
    }
    TetskinLoad load;
    TetskinMesh mesh;
    TetskinHit hit;
    OK(tetskin_item_load(scene, pin, &load));
    OK(tetskin_body_mesh(scene, body, &mesh));
    OK(tetskin_scene_raycast(scene, (TetskinVec3){0.02, -1, 0.02}, (TetskinVec3){0, 1, 0}, &hit));
    assert(fabs(load.force.y + 0.1 * 9.81) < 0.01);
    assert(fabs(mesh.positions[0].y - 0.01) < 1e-6);
    assert(hit.body == body && fabs(hit.distance - 1.01) < 1e-6);
    OK(tetskin_scene_free(scene));
}

static void loans_outlast_a_cut(void) {
    TetskinItem body;
    TetskinScene *scene = one_tet(&body);
    TetskinSkin skin;
    TetskinMesh mesh;
    OK(tetskin_body_skin(scene, body, &skin));
    OK(tetskin_body_mesh(scene, body, &mesh));
    assert(sizeof(TetskinVertex) == 80 && skin.index_count == 12 && skin.layout_changed);
    TetskinVertex first = skin.vertices[skin.indices[0]];

    OK(tetskin_scene_cut(scene, &BLADE));
    OK(tetskin_scene_step(scene));
    assert(!memcmp(&first, &skin.vertices[skin.indices[0]], sizeof first));
    assert(mesh.tet_count == 1 && mesh.positions[2].y == 0.1);

    const TetskinEvent *events;
    size_t count;
    OK(tetskin_scene_events(scene, &events, &count));
    assert(count >= 2 && events[0].kind == TETSKIN_EVENT_KIND_CUT && events[0].body == body);
    assert(events[1].kind == TETSKIN_EVENT_KIND_NEW_PIECE);
    OK(tetskin_body_skin(scene, body, &skin));
    assert(skin.layout_changed && skin.first_exposed < skin.index_count);
    OK(tetskin_body_skin(scene, body, &skin));
    assert(!skin.layout_changed && !skin.vertices_changed);
    OK(tetskin_scene_free(scene));
}

static void matrices_carry_a_models_skin(void) {
    enum { MOST_JOINTS = 32 };
    TetskinScene *scene;
    TetskinItem rabbit;
    OK(tetskin_scene_new(&scene));
    OK(tetskin_scene_add(scene, "[[body]]\nmesh = 'builtin:rabbit'\nskin = 'model'\ntets = 300\nhold = 1", &rabbit));
    size_t joint_count = 0;
    const char *name = "";
    while (name) {
        OK(tetskin_body_joint_name(scene, rabbit, joint_count, &name));
        joint_count += name != NULL;
    }
    assert(joint_count > 1 && joint_count <= MOST_JOINTS);
    const float raised[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 2, 0, 1};
    float joints[MOST_JOINTS][16];
    for (size_t joint = 0; joint < joint_count; joint++) {
        memcpy(joints[joint], raised, sizeof raised);
    }
    FAILS(tetskin_body_set_pose(scene, rabbit, *joints, 1, NULL, 0), INVALID, "joints");
    OK(tetskin_body_set_pose(scene, rabbit, *joints, joint_count, NULL, 0));
    OK(tetskin_scene_step(scene));

    TetskinSkin skin;
    OK(tetskin_body_skin(scene, rabbit, &skin));
    assert(fabs(skin.vertices[0].position[1] - skin.vertices[0].rest[1] - 2) < 1e-3);
    size_t drawn = 0;
    for (size_t submesh = 0; submesh < skin.submesh_count; submesh++) {
        drawn += skin.submeshes[submesh].index_count;
    }
    assert(drawn == skin.first_exposed && drawn > 0);
    OK(tetskin_scene_free(scene));
}

static void mistakes_are_named(void) {
    TetskinItem body, other_body;
    TetskinScene *scene = one_tet(&body);
    TetskinScene *other = one_tet(&other_body);
    TetskinSkin skin;
    const uint32_t beyond[] = {0, 1, 2, 4};
    const char *warnings;
    FAILS(tetskin_scene_step(NULL), BAD_HANDLE, "null");
    FAILS(tetskin_scene_step((TetskinScene *)&skin), BAD_HANDLE, "freed");
    FAILS(tetskin_scene_open("absent.toml", &other), IO, "absent.toml");
    FAILS(tetskin_scene_add(scene, NULL, NULL), INVALID, "`toml` is null");
    FAILS(tetskin_scene_add(scene, "\xff", NULL), INVALID, "UTF-8");
    FAILS(tetskin_scene_add_tets(scene, POINTS, 4, beyond, 1, "", NULL), INVALID, "4");
    FAILS(tetskin_scene_add_tets(scene, POINTS, (size_t)-1, CORNERS, 1, "", NULL), INVALID, "too long");
    FAILS(tetskin_scene_advance(scene, NAN, NULL), INVALID, "finite");
    FAILS(tetskin_body_skin(scene, body, NULL), INVALID, "`skin` is null");
    FAILS(tetskin_body_skin(scene, other_body, &skin), BAD_HANDLE, "this scene");
    FAILS(tetskin_item_move(scene, body, POINTS[0], NULL), INVALID, "cannot be moved");
    OK(tetskin_body_change(scene, body, "[[pin]]\nmin = [5, 5, 5]\nmax = [6, 6, 6]", NULL));
    OK(tetskin_scene_warnings(scene, &warnings));
    assert(strstr(warnings, "holds nothing"));
    OK(tetskin_item_remove(scene, body));
    FAILS(tetskin_body_skin(scene, body, &skin), BAD_HANDLE, "");
    OK(tetskin_scene_free(other));
    FAILS(tetskin_scene_free(other), BAD_HANDLE, "freed");
    OK(tetskin_scene_free(scene));
    OK(tetskin_scene_free(NULL));
}

static void *take_ten_steps(void *scene) {
    for (int frame = 0; frame < 10; frame++) {
        OK(tetskin_scene_step(scene));
    }
    return NULL;
}

static void threads_take_turns(void) {
    TetskinItem body;
    TetskinScene *scene = one_tet(&body);
    pthread_t thread;
    uint64_t frame;
    pthread_create(&thread, NULL, take_ten_steps, scene);
    take_ten_steps(scene);
    pthread_join(thread, NULL);
    OK(tetskin_scene_frame(scene, &frame));
    assert(frame == 20);
    OK(tetskin_scene_free(scene));
}

int main(void) {
    assert(tetskin_interface_version() == TETSKIN_INTERFACE_VERSION && strchr(tetskin_version(), '.'));
    a_pin_bears_the_weight_and_moves();
    loans_outlast_a_cut();
    matrices_carry_a_models_skin();
    mistakes_are_named();
    threads_take_turns();
}
