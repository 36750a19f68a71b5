"""The counting seam over tables that are read in batches, on one machine or on Dask workers."""
