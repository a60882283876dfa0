/* The steps that a sequence is made of. Each makes a few calls with random arguments. It draws the same
 * random numbers whatever came before it, so a failing sequence can be shortened by leaving steps out. Test
 * thread. */
#pragma once

#include "tests/openal/sequence/run.h"

/* property_steps.c */
void set_property(struct run *run);
void get_property(struct run *run);
void set_offset(struct run *run);
void get_offset(struct run *run);
void set_speed(struct run *run);
void set_looping(struct run *run);
void set_loop_points(struct run *run);

/* object_steps.c */
void generate_names(struct run *run);
void delete_names(struct run *run);
void check_names(struct run *run);
void fill_buffer(struct run *run);
void attach_buffer(struct run *run);
void get_attached_buffer(struct run *run);
void queue_buffers(struct run *run);
void unqueue_buffers(struct run *run);
void change_state(struct run *run);
void change_states(struct run *run);
void start_sound(struct run *run);
void refill_queue(struct run *run);

/* context_steps.c */
void pass_time(struct run *run);
void defer_or_process(struct run *run);
void switch_context(struct run *run);
void replace_context(struct run *run);
void call_without_context(struct run *run);
void make_two_errors(struct run *run);
void use_capability(struct run *run);

/* query_steps.c */
void query_device(struct run *run);
void pass_false_pointer(struct run *run);
void look_up_name(struct run *run);
void get_string(struct run *run);

/* Opens both sides, with a context that has sources, and with buffers that hold sound. */
void begin_run(struct run *run);
void end_run(struct run *run);
/* Each puts a new object at an index, on both sides. A source that is there is deleted. */
void renew_source(struct run *run, int source);
void add_buffer(struct run *run, int buffer);
