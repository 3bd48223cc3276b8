// An L-shaped bracket with a rib and four bolt holes: the body of the benchmark's mesh set.
//   gmsh -3 examples/mesh/bracket.geo -o bracket.msh
// A larger size gives a coarser mesh. The examples' bracket.msh.gz is from Gmsh 4.8.4, in this folder:
//   gmsh -3 -setnumber size 0.7 bracket.geo -o bracket.msh && gzip -9nf bracket.msh
SetFactory("OpenCASCADE");
DefineConstant[size = 0.118];  // the longest edge aimed at

width = 6;
thickness = 1;
Box(1) = {0, 0, 0, thickness, width, 6};   // the plate on the wall x = 0
Box(2) = {0, 0, 0, 10, width, thickness};  // the arm

// The rib is a triangle of 6 by 4 in the corner between them. It is drawn lying flat, then stood up on the centre line.
rib = 0.8;
Wedge(3) = {thickness, thickness, 0, 6, 4, rib, 0};
Rotate {{1, 0, 0}, {0, 0, 0}, Pi / 2} { Volume{3}; }
Translate {0, (width + rib) / 2, 0} { Volume{3}; }
BooleanUnion(4) = { Volume{1}; Delete; }{ Volume{2, 3}; Delete; };

Cylinder(5) = {-1, 1.3, 4.2, 3, 0, 0, 0.6};  // through the plate
Cylinder(6) = {-1, 4.7, 4.2, 3, 0, 0, 0.6};
Cylinder(7) = {8.3, 1.5, -1, 0, 0, 3, 0.7};  // through the arm
Cylinder(8) = {8.3, 4.5, -1, 0, 0, 3, 0.7};
BooleanDifference(9) = { Volume{4}; Delete; }{ Volume{5:8}; Delete; };
Physical Volume(1) = {9};

Mesh.MeshSizeMax = size;
Mesh.MeshSizeFromCurvature = Floor(6 / size);  // edges around a hole
Mesh.MshFileVersion = 2.2;
