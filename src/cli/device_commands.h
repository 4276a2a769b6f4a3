/* The subcommands that use devices. `arguments` follow the subcommand's name; the result is the exit status. */
#ifndef HEDDLE_CLI_DEVICE_COMMANDS_H
#define HEDDLE_CLI_DEVICE_COMMANDS_H

int run_devices_command(int count, char **arguments);
int run_launch_command(int count, char **arguments);

#endif
