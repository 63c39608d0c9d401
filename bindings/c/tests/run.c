// Opens a scene, takes so many steps, and exports it, as `tetskin run` does.

#include <stdio.h>
#include <stdlib.h>

#include <tetskin.h>

int main(int count, char **arguments) {
    TetskinScene *scene = NULL;
    bool failed = count < 4 || tetskin_scene_open(arguments[1], &scene);
    for (int frame = 0; !failed && frame < atoi(arguments[2]); frame++) {
        failed = tetskin_scene_step(scene);
    }
    for (int file = 3; !failed && file < count; file++) {
        failed = tetskin_scene_export(scene, arguments[file]);
    }
    fputs(tetskin_last_error(), stderr);
    tetskin_scene_free(scene);
    return failed;
}
