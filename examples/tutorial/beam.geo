// An I-beam along x, with four holes in its web. Lengths are in mm. beam.msh.gz is its mesh, from Gmsh 4.8:
//   gmsh -3 beam.geo -o beam.msh && gzip -9nf beam.msh
SetFactory("OpenCASCADE");
length = 400; height = 60; width = 40; wall = 8; radius = 12;

Box(1) = {0, -width / 2, -height / 2, length, width, height};
Box(2) = {0, wall / 2, wall - height / 2, length, width, height - 2 * wall};
Box(3) = {0, -wall / 2 - width, wall - height / 2, length, width, height - 2 * wall};
For k In {1 : 4}
  Cylinder(3 + k) = {k * length / 5, -width, 0, 0, 2 * width, 0, radius};
EndFor
BooleanDifference(8) = {Volume{1}; Delete;}{Volume{2 : 7}; Delete;};
Physical Volume("beam") = {8};

Mesh.CharacteristicLengthMax = 12;
Mesh.MinimumCirclePoints = 10;
