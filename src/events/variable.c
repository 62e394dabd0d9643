/* This is a file of its own so that a library can link another in its place. */
#include "events/channel.h"
#include "events/invitation.h"

const char wg_channel_variable[] = WG_INVITATION_VARIABLE;
