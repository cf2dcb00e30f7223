// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs a halo exchange and the SUMMA matrix multiplication on a 2 by 2 grid of ranks, and checks
 * each against the same computation in one process.
 */
#include <stdio.h>
#include <string.h>

#include "check.h"

#define TILE 24
#define WHOLE (2 * TILE)
#define STEPS 3
#define PANEL 8

struct grid {
	struct cq cq;
	struct channel *across, *down; /* to the other rank in the row, and in the column */
	int row, column;
};

/* Messages within a row are strided, which the plain zero-copy designs cannot send. */
static void grid_open(struct grid *grid, struct comm *comm, enum design design)
{
	cq_open(&grid->cq, comm->adapter, comm->busy_poll, 2 * CHANNEL_COMPLETIONS);
	grid->across = channel_open(comm, &grid->cq, comm->rank ^ 1,
				    design_is_zero_copy(design) ? DESIGN_GATHER : design);
	grid->down = channel_open(comm, &grid->cq, comm->rank ^ 2, design);
	grid->row = (int)comm->rank / 2;
	grid->column = (int)comm->rank % 2;
}

static void grid_wait(struct grid *grid)
{
	channel_wait(grid->across, 0);
	channel_wait(grid->down, 0);
}

static void run_on_every_design(struct comm *comm, unsigned long (*run)(struct grid *grid))
{
	for (enum design design = 0; !design_is_raw(design); design++) {
		struct grid grid;

		grid_open(&grid, comm, design);
		shared_counters[0] += run(&grid);
		channel_close(grid.across);
		channel_close(grid.down);
		cq_close(&grid.cq);
	}
	if (!comm->rank)
		printf("values=%lu\n", (unsigned long)shared_counters[0]);
}

static uint32_t initial(int matrix, int y, int x)
{
	return (uint32_t)((matrix * WHOLE + y) * WHOLE + x + 1) * 2654435761U >> 7;
}

static struct span submatrix(uint32_t *start, size_t rows, size_t columns, size_t width)
{
	size_t block = columns * sizeof(*start);

	return (struct span){ (char *)start, rows * block, columns < width && rows > 1 ? block : 0,
			      width * sizeof(*start) };
}

static uint32_t stencil(uint32_t up, uint32_t down, uint32_t left, uint32_t right)
{
	return 3 * up + 5 * down + 7 * left + 11 * right;
}

/* The expected value of a cell. The boundaries are periodic. */
static uint32_t field(int step, int y, int x)
{
	if (!step--)
		return initial(0, (y + WHOLE) % WHOLE, (x + WHOLE) % WHOLE);
	return stencil(field(step, y - 1, x), field(step, y + 1, x), field(step, y, x - 1),
		       field(step, y, x + 1));
}

static void exchange_halo(struct grid *grid, uint32_t (*cells)[TILE + 2])
{
	for (int side = 0; side < 2; side++) {
		int edge = side ? TILE : 1, halo = side ? 0 : TILE + 1;

		channel_receive(grid->across, submatrix(&cells[1][halo], TILE, 1, TILE + 2));
		channel_receive(grid->down, submatrix(&cells[halo][1], 1, TILE, TILE + 2));
		channel_send(grid->across, submatrix(&cells[1][edge], TILE, 1, TILE + 2));
		channel_send(grid->down, submatrix(&cells[edge][1], 1, TILE, TILE + 2));
	}
	grid_wait(grid);
}

static unsigned long run_halo(struct grid *grid)
{
	uint32_t cells[TILE + 2][TILE + 2] = {}, next[TILE + 2][TILE + 2] = {};
	int top = grid->row * TILE - 1, left = grid->column * TILE - 1;
	unsigned long checked = 0;

	for (int step = 0; step < STEPS; step++) {
		for (int y = 1; y <= TILE; y++)
			for (int x = 1; x <= TILE; x++)
				next[y][x] = step ? stencil(cells[y - 1][x], cells[y + 1][x],
							    cells[y][x - 1], cells[y][x + 1]) :
						    field(0, top + y, left + x);
		memcpy(cells, next, sizeof(cells));
		exchange_halo(grid, cells);
		for (int edge = 0; edge <= TILE + 1; edge += TILE + 1)
			for (int i = 1; i <= TILE; i++, checked += 2)
				EXPECT(cells[edge][i] == field(step, top + edge, left + i) &&
					       cells[i][edge] == field(step, top + i, left + edge),
				       "the halo is wrong in step %d", step);
	}
	return checked;
}

struct tiles {
	uint32_t a[TILE][TILE], b[TILE][TILE], c[TILE][TILE];
	uint32_t their_a[TILE][TILE], their_b[TILE][TILE];
};

/*
 * The owner of a panel of A sends it along its row, and the owner of a panel of B along its column.
 */
static void summa_step(struct grid *grid, struct tiles *t, int first)
{
	bool own_a = grid->column == first / TILE, own_b = grid->row == first / TILE;
	uint32_t(*a)[TILE] = own_a ? t->a : t->their_a;
	uint32_t(*b)[TILE] = own_b ? t->b : t->their_b;
	int at = first % TILE;

	(own_a ? channel_send : channel_receive)(grid->across,
						 submatrix(&a[0][at], TILE, PANEL, TILE));
	(own_b ? channel_send : channel_receive)(grid->down, submatrix(b[at], PANEL, TILE, TILE));
	grid_wait(grid);
	for (int y = 0; y < TILE; y++)
		for (int x = 0; x < TILE; x++)
			for (int k = at; k < at + PANEL; k++)
				t->c[y][x] += a[y][k] * b[k][x];
}

static unsigned long run_summa(struct grid *grid)
{
	int top = grid->row * TILE, left = grid->column * TILE;
	unsigned long checked = 0;
	struct tiles t = {};

	for (int i = 0; i < TILE * TILE; i++) {
		t.a[i / TILE][i % TILE] = initial(1, top + i / TILE, left + i % TILE);
		t.b[i / TILE][i % TILE] = initial(2, top + i / TILE, left + i % TILE);
	}
	for (int first = 0; first < WHOLE; first += PANEL)
		summa_step(grid, &t, first);
	for (int i = 0; i < TILE * TILE; i++, checked++) {
		uint32_t sum = 0;

		for (int k = 0; k < WHOLE; k++)
			sum += initial(1, top + i / TILE, k) * initial(2, k, left + i % TILE);
		EXPECT(t.c[i / TILE][i % TILE] == sum, "the product is wrong");
	}
	return checked;
}

void check_halo(struct comm *comm)
{
	run_on_every_design(comm, run_halo);
}

void check_summa(struct comm *comm)
{
	run_on_every_design(comm, run_summa);
}
