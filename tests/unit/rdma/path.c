// SPDX-License-Identifier: GPL-2.0-only
/* The paths of laws-rdma on ports that Soft-RoCE cannot imitate. */
#include "../unit.h"

#include "laws-rdma/transport/path.h"

static struct ibv_ah_attr vector_for(struct ibv_port_attr port, struct rdma_path given)
{
	return path_address_vector(
		path_with_defaults(given, (struct rdma_path){ .global = port_needs_grh(&port) }));
}

static void only_a_port_that_needs_a_grh_gets_one(void **state)
{
	struct ibv_port_attr port = { .link_layer = IBV_LINK_LAYER_INFINIBAND };

	assert_false(vector_for(port, PATH_UNCHOSEN).is_global);
	/* The peer is a virtual function. */
	assert_true(vector_for(port, (struct rdma_path){ -1, -1, true }).is_global);
	assert_true(vector_for(port, (struct rdma_path){ 32, -1 }).is_global);
	port.flags = IBV_QPF_GRH_REQUIRED;
	assert_true(vector_for(port, PATH_UNCHOSEN).is_global);
	assert_true(vector_for(port, PATH_UNCHOSEN).grh.hop_limit > 0);
	port = (struct ibv_port_attr){ .link_layer = IBV_LINK_LAYER_ETHERNET };
	assert_true(vector_for(port, PATH_UNCHOSEN).is_global);
}

static void an_option_overrides_a_default_even_with_zero(void **state)
{
	const struct rdma_path host = { 106, 3 };
	struct ibv_ah_attr vector = path_address_vector(path_with_defaults(PATH_UNCHOSEN, host));

	assert_int_equal(vector.grh.traffic_class, 106);
	assert_int_equal(vector.sl, 3);
	vector = path_address_vector(path_with_defaults((struct rdma_path){ 0, -1 }, host));
	assert_int_equal(vector.grh.traffic_class, 0);
	assert_int_equal(vector.sl, 3);
	assert_int_equal(
		path_address_vector(path_with_defaults((struct rdma_path){ -1, 5 }, host)).sl, 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_port_that_needs_a_grh_gets_one),
		cmocka_unit_test(an_option_overrides_a_default_even_with_zero),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
